import csv

import plotly.io

from engine.studies.configs import make_study
from labsite.experiments import lifecycle, turns
from tests.labsite.conftest import TINY, TINY_MAZES, body, work


def compare(client, *experiments, **query):
    return client.get("/experiments/compare/", {"experiment": [each.pk for each in experiments], **query})


def test_a_sweep_is_drawn_against_each_setting_and_its_conditions_have_pages(owner, signed_in):
    sweep = lifecycle.launch(
        owner, "Sweep", make_study(TINY | {"memory_size": "10,5", "rim_starts": "no,yes"})
    )
    assert "No run has finished" in signed_in.get(sweep.get_absolute_url()).text
    work()
    page = signed_in.get(sweep.get_absolute_url())
    charts = [page.context["lead_chart"], *page.context["charts"]]
    assert [plotly.io.from_json(chart.as_json()).data[0].x for chart in charts] == [
        (5, 10),
        ("false", "true"),
    ]
    assert "M is also the range" in page.text
    condition = f"{sweep.get_absolute_url()}conditions/3/"
    assert "memory_size = 5, rim_starts = false" in signed_in.get(condition).text
    assert b"(memory 5)" in body(signed_in.get(f"{condition}runs/memory-1/generations/3/?part=file"))
    assert len(signed_in.get(f"{sweep.get_absolute_url()}compare/").context["comparison"].lines) == 8


def test_failed_and_unfinished_runs_are_counted(finished, owner, signed_in):
    broken = lifecycle.launch(owner, "<i>Broken</i>", make_study(TINY))
    turns.store_failure(turns.claim_next(), "Test")
    page = compare(signed_in, finished, broken)
    counts = [(len(e.sample.values), e.failed, e.unfinished) for e in page.context["comparison"].chosen]
    assert counts == [(2, 0, 0), (2, 0, 0), (0, 1, 1), (0, 0, 2)]
    assert "1 failed, 1 unfinished" in page.text
    for chart in page.context["comparison"].charts():
        assert "<i>" not in page.text + plotly.io.from_json(chart.as_json()).to_json().replace("\\u003c", "<")


def test_groups_are_paired_only_where_they_share_mazes(owner, signed_in):
    configs = TINY_MAZES, TINY_MAZES | {"elman": {"epochs": 5}}, TINY_MAZES | {"seed": 2}
    experiments = [lifecycle.launch(owner, "Mazes", make_study(config)) for config in configs]
    work()
    comparison = compare(signed_in, *experiments).context["comparison"]
    assert [line.difference.pairs for line in comparison.lines[1:]] == [6, 6, 6, 0, 0]
    assert len(set(comparison.names.values())) == 6
    assert all(plotly.io.from_json(chart.as_json()).data for chart in comparison.charts())


def test_the_csv_keeps_names_as_text_and_negative_numbers_as_numbers(finished, owner, signed_in):
    worse = lifecycle.launch(owner, "-worse", make_study(TINY | {"steps": 1}))
    work()
    tables = {
        name: list(
            csv.DictReader(
                body(compare(signed_in, finished, worse, table=name)).decode("utf-8-sig").splitlines()
            )
        )
        for name in ("tests", "distributions", "curves")
    }
    assert tables["tests"][2]["group"] == "'-worse · Reactive"
    assert float(tables["tests"][2]["difference"]) < 0
    assert [len(rows) for rows in tables.values()] == [4, 8, 16]


def test_different_studies_are_not_compared(queued, owner, signed_in):
    mazes = lifecycle.launch(owner, "Mazes", make_study(TINY_MAZES))
    assert "different studies" in compare(signed_in, queued, mazes).text
