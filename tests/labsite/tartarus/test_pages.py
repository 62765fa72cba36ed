import csv
import json
import re

import plotly.io
import pytest

from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.searching.work import GenerationRecord
from engine.studies.study import Rows
from engine.studies.tartarus.config import TartarusConfig
from engine.tartarus.agents import read_program
from engine.tartarus.scoring import true_score
from labsite.experiments.charts import MOST_POINTS
from labsite.experiments.lifecycle import launch
from labsite.experiments.rows import StoredRows
from labsite.tartarus.figures import SERIES
from labsite.tartarus.pages import figures_for
from tests.labsite.conftest import TINY, body, work
from tests.processes import CHECKOUT


def test_curves_are_means_with_students_interval_beside_the_papers_value():
    study = make_study({"study": "tartarus", "agents": "memory", "replicates": 3})
    rows = MemoryRows(study.runs())
    rows.records = {f"memory-{n}": [GenerationRecord(0, 3.0 + n, 0, 1, 1, 0)] for n in (1, 2, 3)}
    chart = figures_for(study.config, ["memory"]).mean_curves(
        study.curves(rows, "best_fitness"), "best_fitness", ""
    )
    band, line, star, _ = chart.traces
    assert line["y"] == [5]
    assert band["y"] == pytest.approx([5 + 2.4841, 5 - 2.4841])
    assert (star["x"], star["y"]) == ([80], [3])
    assert "over 3 runs" in chart.caption


def test_the_papers_values_are_not_drawn_for_another_world():
    assert figures_for(TartarusConfig(board_size=8), ["memory"]).stars == []


def test_kept_sums_are_those_of_the_records_and_spare_reading_them(finished, django_assert_max_num_queries):
    rows = StoredRows(finished.runs.all())
    with django_assert_max_num_queries(4) as asked:
        kept = rows.sums(GenerationRecord)
    assert not any("tartarus_generation" in query["sql"] for query in asked)
    read = Rows.sums(rows, GenerationRecord)
    assert kept.keys() == read.keys() == {"reactive", "memory"}
    assert all(kept[key] == pytest.approx(read[key]) for key in kept)
    alone = StoredRows(finished.runs.filter(key="memory-2")).sums(GenerationRecord)
    assert alone["memory"][:, 0, 0].tolist() == [1] * 4


def test_no_two_agents_share_a_colour_a_marker_or_a_dash():
    traces = [series.trace() for series in SERIES.values()]
    for part, cue in (("line", "color"), ("line", "dash"), ("marker", "symbol")):
        assert len({trace[part][cue] for trace in traces}) == len(SERIES)
    styles = (CHECKOUT / "static/css/base.css").read_text()
    assert len({re.search(rf"{each.colour[4:-1]}: (.*);", styles)[1] for each in SERIES.values()}) == len(
        SERIES
    )
    plotly.io.from_json(json.dumps({"data": traces}))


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
    assert len(signed_in.get(url).context["lead_chart"].traces[1]["x"]) == MOST_POINTS
    rows = csv.DictReader(body(signed_in.get(f"{url}generations.csv")).decode().splitlines())
    assert [int(row["generation"]) for row in rows] == list(range(1101))
