import csv
import html
import json
import re
from statistics import fmean

import plotly.io
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.study import Rows
from engine.studies.tartarus.config import TartarusConfig
from engine.tartarus.agents import read_program
from engine.tartarus.scoring import true_score
from labsite.experiments.charts import MOST_POINTS
from labsite.experiments.lifecycle import launch
from labsite.experiments.rows import StoredRows
from labsite.tartarus.figures import SERIES
from labsite.tartarus.pages import figures_for
from tests.engine.studies.test_breeding_choices import BRED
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


def test_no_two_agents_share_a_colour_or_a_marker():
    traces = [series.trace() for series in SERIES.values()]
    for part, cue in (("line", "color"), ("marker", "symbol")):
        assert len({trace[part][cue] for trace in traces}) == len(SERIES)
    styles = (CHECKOUT / "static/css/base.css").read_text()
    assert len({re.search(rf"{each.colour[4:-1]}: (.*);", styles)[1] for each in SERIES.values()}) == len(
        SERIES
    )
    plotly.io.from_json(json.dumps({"data": traces}))


def figures_on(client, url):
    """As the page has them, by key."""
    found = re.findall(r'id="caption-(\w+)"[^>]* data-figure="([^"]*)"', client.get(url).text)
    return {key: plotly.io.from_json(html.unescape(figure)) for key, figure in found}


@pytest.mark.parametrize("page", ["", "runs/memory-1/"])
@pytest.mark.parametrize("against", ["generation", "evaluations", "nonsense"])
def test_the_held_out_curve_leads_and_is_that_of_the_table(finished, signed_in, page, against):
    url = finished.get_absolute_url() + page
    figures = figures_on(signed_in, f"{url}?against={against}")
    rows = list(csv.DictReader(body(signed_in.get(f"{url}generations.csv")).decode().splitlines()))
    assert next(iter(figures)) == "held_out_score"
    x = "evaluations" if against == "evaluations" else "generation"
    for field in ("held_out_score", "diversity"):
        line = figures[field].data[-1]
        own = [
            [float(row[field]) for row in rows if (row["agent"], int(row[x])) == ("memory", at)]
            for at in line.x
        ]
        assert len(own) == 4 and list(line.y) == pytest.approx(list(map(fmean, own)), abs=1e-4)
        assert figures[field].layout.xaxis.title.text.lower().startswith(x)


def test_an_experiment_of_the_first_version_has_the_curves_that_it_measured(signed_in):
    upload = SimpleUploadedFile("old.zip", (CHECKOUT / "tests/released/format-1/evolved.zip").read_bytes())
    url = signed_in.post("/experiments/import/", {"archive": upload}).url
    for page in ("", "runs/memory-1/"):
        figures = figures_on(signed_in, f"{url}{page}?against=evaluations")
        assert next(iter(figures)) == "best_fitness" and "diversity" not in figures
        assert list(figures["best_fitness"].data[-1].x) == list(range(7))
        assert "By evaluations" not in signed_in.get(url + page).text


def test_a_run_opens_the_champion_that_validation_chose(owner, signed_in):
    config = BRED | {"validation": 200, "boards": 1}
    url = launch(owner, "Validated", make_study(config)).get_absolute_url()
    work()
    (row,) = csv.DictReader(body(signed_in.get(f"{url}results.csv")).decode().splitlines())
    page, chosen = signed_in.get(f"{url}runs/memory-1/").text, row["champion_generation"]
    assert f"from generation {chosen}." in page and f'generations/{chosen}/">Open the champion' in page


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


def test_of_very_many_champions_each_agents_first_are_drawn_and_the_caption_says_so():
    study = make_study({"study": "tartarus", "replicates": 250})
    champions = [(run, ChampionRecord(0, 1, 1, 0, 1, 1, "")) for run in study.runs()]
    figures = figures_for(study.config, study.config.agents)
    chart = figures.champion_scores(champions, "")
    assert [len(trace["x"]) for trace in chart.traces] == [150] * 4
    assert "the first 600 of 1,000 finished runs; the CSV has all" in chart.caption
    assert "each finished run (600)" in figures.champion_scores(champions[:600], "").caption
