"""Anyone may write a learner, so what one returns is checked before it is stored."""

from typing import Any

import numpy as np

from engine.errors import InputError
from engine.learners.learner import Learner, Score, Trained
from engine.metamaze.regimes import Task


def train_and_test(learner: Learner[Any], task: Task, seed: int) -> tuple[Trained, Score]:
    trained, points, trials = learner.train(task, seed), len(learner.checkpoints), len(task.testing)
    if not (isinstance(trained, Trained) and np.shape(trained.curve) == (points,)):
        raise InputError(
            f"{learner.label}'s train must return Trained(state, curve), where the curve has a number "
            f"for each of its {points} checkpoints."
        )
    score = learner.test(trained.state, task, seed)
    is_shaped = isinstance(score, Score) and np.shape(score.correct) == np.shape(score.total) == (trials,)
    if not (is_shaped and all(0 <= won <= tries for won, tries in zip(*score[:2], strict=True))):
        raise InputError(
            f"{learner.label}'s test must return Score(correct, total): for each of the {trials} test "
            "trials, how often it was passed, and how often it was tried."
        )
    return trained, Score([*map(int, score.correct)], [*map(int, score.total)], score.measures)
