"""Every learner, in the order that pages and tables show them."""

from typing import Any

from engine.learners.learner import Learner
from engine.learners.qlearning import QLearning

# fmt: off
_ALL: tuple[type[Learner[Any]], ...] = (
    QLearning,
)
# fmt: on
LEARNERS = {learner.name: learner for learner in _ALL}
