"""Ready-made experiments. A setting that a preset leaves out has its default."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    title: str
    about: str
    config: Mapping[str, Any]


PRESETS = {
    "teller": Preset(
        "Reproduce Teller",
        "Four kinds of agent, with and without memory, each evolved 10 times for 80 generations.",
        {"study": "tartarus"},
    ),
    "teller-quick": Preset(
        "Teller, quickly",
        "The same four agents in small populations, three times each. It ends in seconds.",
        {"study": "tartarus", "replicates": 3, "generations": 30, "population": 300},
    ),
    "portegys": Preset(
        "Reproduce Portegys",
        "Every learner on 50 mazes of each of six sizes: plain, with a door to recall, and taught in parts.",
        {"study": "metamaze"},
    ),
    "portegys-quick": Preset(
        "Portegys, quickly",
        "The same learners and regimes on five 3-door mazes of each size. It ends in seconds.",
        {"study": "metamaze", "doors": [3], "discovery": {"mazes": 5, "candidates": 100}},
    ),
}
