from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from engine.studies import slices


def slice_of(steps, seconds=slices.LONGEST_SECONDS, is_dropped=lambda: False):
    """A slice of a run whose steps take these times, on a clock that only they move."""
    taken = []

    def advance():
        taken.append(steps[len(taken)])
        work.progress = len(taken) / len(steps)
        return taken[-1:]

    work = SimpleNamespace(advance=advance, save=dict, progress=0)
    with patch.object(slices, "time", SimpleNamespace(monotonic=lambda: sum(taken))):
        return slices.do_slice(SimpleNamespace(start=lambda *_: work), None, None, None, seconds, is_dropped)


def test_a_step_that_would_overrun_is_not_begun():
    assert slice_of([1.5] * 9).records == [1.5]
    assert slice_of([0.75] * 9).records == [0.75] * 2
    assert slice_of([0.75, 0.25, 0.25, 0.75]).records == [0.75, 0.25, 0.25]


@given(st.lists(st.floats(0, 3) | st.floats(0, 0.2), min_size=1, max_size=50))
def test_no_slice_passes_five_seconds_while_steps_take_up_to_three(steps):
    done = slice_of(steps)
    assert done.seconds == sum(steps[: len(done.records)])
    assert done.seconds <= 5


def test_a_dropped_slice_ends_with_its_step():
    assert slice_of([0.01] * 99, is_dropped=lambda: True).records == [0.01]
