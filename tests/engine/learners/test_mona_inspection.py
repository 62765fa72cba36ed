from engine.learners.mona.learner import Mona
from engine.learners.mona.settings import MonaSettings
from engine.metamaze.discovery import Discovery, DiscoverySettings
from engine.metamaze.regimes import make_task


def test_two_ways_between_the_same_rooms_are_named_apart():
    maze = Discovery(DiscoverySettings(), rooms=10, doors=5, seed=4).candidate(289).maze()
    mona, task = Mona(MonaSettings()), make_task(maze, "context", True)
    first_step = mona.replay(mona.train(task, 3).state, task, 0, 0)[0]
    labels = [neuron["label"] for neuron in first_step.detail["neurons"]]
    assert len(set(labels)) == len(labels)
    assert {"Start 0 → Goal, 5 moves (a)", "Start 0 → Goal, 5 moves (b)"} < set(labels)
