"""The test on unseen instances: a trained learner and the baselines each walk the same ones, alone."""

import json
from typing import NamedTuple

from engine.learners.walkers import BASELINES
from engine.metamaze.world import Instances
from engine.playing.agent import Agent
from engine.playing.rollout import damaged_scores


class UnseenRecord(NamedTuple):
    """`walks` has a 1 or a 0 for each instance. `baselines` is JSON: in how many each reached the goal."""

    maze: int
    walks: str
    baselines: str

    def reached(self, baseline: str = "") -> int:
        """By the learner, or else by a baseline."""
        return int(json.loads(self.baselines)[baseline]) if baseline else self.walks.count("1")

    def success(self, baseline: str = "") -> float:
        return round(100 * self.reached(baseline) / len(self.walks), 3)


def walk_unseen(number: int, walker: Agent, instances: Instances) -> UnseenRecord:
    baselines = {
        name: int(damaged_scores(baseline.walker(instances.world), instances, None).sum())
        for name, baseline in BASELINES.items()
    }
    walks = "".join(str(int(score)) for score in damaged_scores(walker, instances, None))
    return UnseenRecord(number, walks, json.dumps(baselines, separators=(",", ":")))
