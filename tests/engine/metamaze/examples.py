"""Small mazes that several test modules use."""

from engine.metamaze.generator import Instance, Metamaze, Passage
from engine.metamaze.teacher import teach


def figure_one():
    """After the paper's Figure 1. Room 2 is the goal; in C, room 1 is a trap with no way on or back."""
    passages = (
        Passage(0, 0, 1, 0.9),
        Passage(0, 1, 3, 0.9),
        Passage(1, 0, 0, 0.2),
        Passage(1, 1, 2, 0.4),
        Passage(1, 2, 2, 0.4),
        Passage(3, 0, 0, 0.9),
        Passage(3, 2, 2, 0.3),
    )
    shut = {"A": {(1, 0), (1, 2), (3, 2)}, "B": {(1, 0), (1, 1), (3, 2)}, "C": {(1, 0), (1, 1), (1, 2)}}
    instances = [
        Instance(seed, tuple(passage[:2] not in doors for passage in passages))
        for seed, doors in enumerate(shut.values())
    ]
    return Metamaze(rooms=4, doors=3, goal=2, seed=0, passages=passages), instances


FIGURE_ONE = teach(*figure_one()).maze()

# Made up, in the format of the original study: door 0 of the entry is shut in the second instance.
ORIGINAL = """\
=========================
numRooms=4, numDoors=2, numGoals=1
contextSizes: 3
effectDelayScale=10
metaSeed=-77
instance seeds/frequencies: -77 (1.000000) -75 (1.000000)
score=2003.000000
goal paths:
instanceSeed=-77
Room id=0 mark=0 doors: 1 1 goals: 0 instanceSeed=-77 contexts:
Door=0
Room id=3 mark=3 doors: 1 1 goals: 1 instanceSeed=-77 contexts:
Door=2
instanceSeed=-75
Room id=0 mark=0 doors: 1 1 goals: 0 instanceSeed=-75 contexts:
Door=0
Room id=0 mark=0 doors: 1 1 goals: 0 instanceSeed=-75 contexts:
Door=1
Room id=2 mark=7 doors: 0 1 goals: 0 instanceSeed=-75 contexts:
Door=1
Room id=3 mark=3 doors: 1 1 goals: 1 instanceSeed=-75 contexts:
Door=2
"""
