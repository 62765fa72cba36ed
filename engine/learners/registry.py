"""Every learner, in the order that pages and tables show them."""

from typing import Any

from engine.learners.elman import Elman
from engine.learners.gru import Gru
from engine.learners.learner import Learner
from engine.learners.lstm import Lstm
from engine.learners.mona.learner import Mona
from engine.learners.program import ProgramLearner
from engine.learners.qlearning import QLearning

# fmt: off
_ALL: tuple[type[Learner[Any]], ...] = (
    Elman,
    Lstm,
    Gru,
    Mona,
    QLearning,
    ProgramLearner,
)
# fmt: on
LEARNERS = {learner.name: learner for learner in _ALL}
