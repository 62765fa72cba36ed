import csv

import plotly.io
import pytest

from engine.studies.configs import make_study
from engine.studies.searching.work import GenerationRecord
from engine.studies.tartarus.config import TartarusConfig
from engine.tartarus.agents import read_program
from engine.tartarus.scoring import true_score
from labsite.experiments.lifecycle import launch
from labsite.tartarus import figures
from labsite.tartarus.models import Totals
from tests.labsite.conftest import TINY, body, work


def test_curves_are_means_with_students_interval_beside_the_papers_value():
    totals = Totals()
    for best in (4.0, 5.0, 6.0):
        totals.add([GenerationRecord(0, best, 0, 1, 1, 0)], last=80)
    rows = totals.curve("best_fitness", range(81))
    chart = figures.mean_curves(TartarusConfig(agents=("memory",)), {"memory": rows}, "best_fitness")
    band, line, star, _ = chart.traces
    assert line["y"] == [5]
    assert band["y"] == pytest.approx([5 + 2.4841, 5 - 2.4841])
    assert (star["x"], star["y"]) == ([80], [3])
    assert "over 3 runs" in chart.caption


def test_the_papers_values_are_not_drawn_for_another_world():
    assert figures.mean_curves(TartarusConfig(board_size=8), {}, "best_fitness").traces == []


@pytest.mark.parametrize("page", ["", "runs/memory-1/"])
def test_plotly_accepts_every_figure(finished, signed_in, page):
    context = signed_in.get(finished.get_absolute_url() + page).context
    for chart in (context["lead_chart"], *context["charts"]):
        assert plotly.io.from_json(chart.as_json()).layout.xaxis.title.text


def test_the_downloaded_champion_has_the_score_in_the_table(finished, signed_in):
    run = f"{finished.get_absolute_url()}runs/memory-2/"
    (row,) = csv.DictReader(body(signed_in.get(f"{run}results.csv")).decode().splitlines())
    program = read_program(body(signed_in.get(f"{run}generations/3/?part=file")).decode())
    assert true_score(program, finished.study.config).mean == float(row["true_score"])


def test_a_long_run_is_thinned_in_figures_but_whole_in_its_csv(owner, signed_in):
    config = TINY | {"agents": "reactive", "replicates": 1, "generations": 1100, "population": 2}
    url = launch(owner, "Long", make_study(config)).get_absolute_url()
    work()
    assert len(signed_in.get(url).context["lead_chart"].traces[1]["x"]) == figures.MOST_POINTS
    rows = csv.DictReader(body(signed_in.get(f"{url}generations.csv")).decode().splitlines())
    assert [int(row["generation"]) for row in rows] == list(range(1101))
