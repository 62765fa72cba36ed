from hypothesis import strategies as st

from engine.playing.agent import Damage
from engine.tartarus.settings import WorldSettings

seeds = st.integers(0, 2**48 - 1)


@st.composite
def worlds(draw):
    size = draw(st.sampled_from([4, 6, 6, 14]) | st.integers(4, 14))
    return WorldSettings(
        board_size=size,
        boxes=draw(st.none() | st.integers(1, (size - 2) ** 2 // 2)),
        steps=draw(st.sampled_from([1, 13, 40])),
        allow_blocks=draw(st.booleans()),
        rim_starts=draw(st.booleans()),
    )


damages = st.none() | st.builds(
    Damage, st.sampled_from(["cell", "sensor"]), st.integers(0, 2), st.sampled_from(["noise", "zero"])
)
