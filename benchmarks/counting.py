"""GP's world steps a second on `counting` with 13 kinds, against POPGym's environment for the same task."""

from popgym.envs import CountRecallHard

from benchmarks.gymnasium import TRIES, single, speeds
from engine.agents.kinds import VOCABULARIES
from engine.agents.populations import score_population
from engine.agents.programs import Assembler
from engine.gp.settings import EvolutionSettings
from engine.searches.evolution import Evolution
from engine.worlds.registry import make_world

SETTINGS = EvolutionSettings(population=2000, boards=64, generations=20, memory_size=32)


def main() -> None:
    world = make_world("counting", kinds=13, decks=4)

    def evolved() -> Evolution:
        search = Evolution(world, SETTINGS, VOCABULARIES["memory"], 1)
        while search.progress < 1:
            search.advance()
        return search

    population, assembler = evolved().population, Assembler(world, SETTINGS.memory_size)

    def play() -> int:
        played = score_population(population, world.sample(SETTINGS.boards, 0), assembler, share=False)
        return played.scores.size * world.step_count

    runs = {
        (theirs := "POPGym's CountRecallHard, with no agent"): single(CountRecallHard(), 20_000),
        "The last generation, with every program played": play,
        "A whole run, in which equal programs play once": lambda: evolved().steps,
    }
    print(f"{'':<48}{'Steps a second':>16}{'Ratio':>9}")
    for name, speed in (found := speeds(runs, TRIES)).items():
        print(f"{name:<48}{speed:>16,.0f}{speed / found[theirs]:>8,.0f}x")
