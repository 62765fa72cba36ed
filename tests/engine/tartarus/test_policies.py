import itertools

from engine.agents.populations import share_policies
from engine.agents.programs import Assembler
from engine.gp.language import Population
from engine.tartarus.agents import read_program
from engine.tartarus.views import all_views
from engine.tartarus.world import Tartarus
from tests.engine.tartarus.reference import Board


def test_the_views_are_all_that_an_agent_can_have():
    seen = set()
    for square in (0, 1, 5):
        near = [other for other in (0, 1, 2, 4, 5, 6, 8, 9, 10) if other != square]
        for heading, taken in itertools.product(range(4), itertools.product((0, 1), repeat=8)):
            seen.add(tuple(Board(4, [square, heading, *itertools.compress(near, taken)]).sense()))
    assert sorted(all_views()) == sorted(seen)


def test_only_programs_sure_to_act_alike_share_an_original():
    mains = [
        "(IF (LESS (ADD UpperMiddle UpperMiddle) 3) 1 12)",
        "(IF (LESS (ADD UpperMiddle UpperMiddle) 3) 1 12)",
        "(IF (EQ UpperMiddle 2) 10 0)",
        "(IF (EQ UpperMiddle 2) 14 0)",
        "(IF (EQ (Write UpperMiddle 0) 2) 10 0)",
        "(IF (EQ UpperMiddle 2) (OR 10 Random) 0)",
    ]
    (lineup,) = Assembler(Tartarus(), 20).lineups(Population.of(read_program(f"(main {m})") for m in mains))
    share_policies(lineup, Tartarus().views())
    assert lineup.listings["original"].tolist() == [2, 2, 2, 3, 4, 5]
