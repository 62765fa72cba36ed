"""The tries of a learner that draws its doors at random. Each has a number, which gives its seed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.learners.learner import Choice
from engine.metamaze.regimes import Trial

MOST_TRIES = 5000
MOST_WORK = 10**9  # In steps squared times bytes of the learner: about half a second.


class Try(NamedTuple):
    number: int
    choices: Sequence[Choice]
    passed: bool


def make_try(replay: Callable[[int], Sequence[Choice]], trial: Trial, number: int) -> Try:
    choices = replay(number)
    return Try(number, choices, choices[-1].door == trial.steps[len(choices) - 1].door)


def first_failing(replay: Callable[[int], Sequence[Choice]], trial: Trial, first: int, size: int) -> Try:
    """From try `first` on, for a learner of `size` bytes. If none fails within the bound, the last."""
    tries = min(MOST_TRIES, MOST_WORK // (max(len(trial.steps), 10) ** 2 * size))
    made = make_try(replay, trial, first)
    while made.passed and made.number + 1 < first + tries:
        made = make_try(replay, trial, made.number + 1)
    return made
