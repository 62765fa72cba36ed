import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine.studies.statistics import estimate
from engine.studies.tartarus.runs import ChampionRecord
from engine.studies.tartarus.teller import memory_takeover, summarise


def champions(*scores):
    return [ChampionRecord(80, score + 0.5, score, 0, 297_040, 10, "") for score in scores]


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=30, unique=True))
def test_intervals_are_scipys(values):
    mean, margin = estimate(values)
    assert (mean - margin, mean + margin) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_summary_says_what_its_numbers_say():
    runs = {
        "memory-adf": champions(2, 2.1, 1.9),
        "reactive": champions(1, 1, 1),
        "memory": champions(2.5, 2.6, 2.4),
    }
    summary = summarise(runs, like_tellers=True)
    assert "2.50 points a board, 2.5 times the 1.00" in summary.finding
    assert summary.remarks == [
        "Reactive agents reached a best fitness of 1.50, above Teller's 0.5.",
        "Memory agents reached a best fitness of 3.00, close to Teller's 3.",
        "Memory + ADF agents reached a best fitness of 2.50, below Teller's 4.25.",
        "Teller found the ADF very useful. Here it hurt (-0.50 in true score).",
    ]
    assert "cannot be compared" in summarise(runs, like_tellers=False).remarks[0]


def test_a_takeover_counts_from_when_the_majority_lasts():
    lasting, lost = (range(4), np.array([0.6, 0.4, 0.7, 0.9])), (range(2), np.array([0.6, 0.1]))
    first, second = memory_takeover({"reactive": lost, "memory": lasting, "memory-adf": lost})
    assert first.endswith("majority from generation 2 on.")
    assert second.endswith("have not taken over.")
