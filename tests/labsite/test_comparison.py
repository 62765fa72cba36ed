import csv

import plotly.io

from engine.metamaze.files import read_mazes
from engine.studies.comparing import Sample
from engine.studies.configs import make_study
from engine.studies.study import Group, Scale
from labsite.comparison.figures import distributions
from labsite.experiments import lifecycle, scheduler
from labsite.experiments.charts import MOST_POINTS, Series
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
    scheduler.store_failure(scheduler.claim_next(), "Test")
    page = compare(signed_in, finished, broken)
    counts = [
        (len(e.sample.values), e.failed, e.unfinished) for e in page.context["comparison"].choice.groups
    ]
    assert counts == [(2, 0, 0), (2, 0, 0), (0, 1, 1), (0, 0, 2)]
    assert "1 failed, 1 unfinished" in page.text
    for chart in page.context["shown"].charts():
        assert "<i>" not in page.text + plotly.io.from_json(chart.as_json()).to_json().replace("\\u003c", "<")


def test_groups_are_paired_only_where_they_share_mazes(owner, signed_in):
    configs = TINY_MAZES, TINY_MAZES | {"elman": {"epochs": 5}}, TINY_MAZES | {"seed": 2}
    experiments = [lifecycle.launch(owner, "Mazes", make_study(config)) for config in configs]
    work()
    shown = compare(signed_in, *experiments).context["shown"]
    comparison = shown.comparison
    assert [line.difference.contrast.sizes for line in comparison.lines[1:]] == [(6,)] * 3 + [(6, 6)] * 2
    assert len(set(comparison.names.values())) == 6
    assert all(plotly.io.from_json(chart.as_json()).data for chart in shown.charts())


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


def table_of(client, path, **query):
    return list(csv.DictReader(body(client.get(path, query)).decode("utf-8-sig").splitlines()))


def test_a_large_sweep_opens_on_every_group_and_tests_like_with_like(owner, signed_in):
    every = {
        "agents": "reactive,random,memory,memory-adf",
        "boards": "4,8",
        "elites": "0,1",
        "generations": 1,
    }
    sweep = lifecycle.launch(owner, "Sweep", make_study(TINY | every))
    work()
    path = f"{sweep.get_absolute_url()}compare/"

    def tested(**query):
        return {row["group"]: row["reference"] for row in table_of(signed_in, path, table="tests", **query)}

    assert len(usual := tested()) == 16
    assert usual["elites = 1, boards = 8 · Memory"] == "elites = 0, boards = 8 · Memory"
    assert (
        tested(reference="Agent=Random")["elites = 1, boards = 8 · Memory"]
        == "elites = 1, boards = 8 · Random"
    )
    memory = [f"{sweep.pk}.{condition}.memory" for condition in (2, 3)]
    for unticked in (f"{sweep.pk}.1.reactive", "Agent=Random"):
        assert list(tested(group=memory, reference=unticked).values()) == [
            "",
            "elites = 0, boards = 8 · Memory",
        ]


def test_another_board_is_named_and_another_top_score_is_not_tested(finished, owner, signed_in):
    large, short = (
        lifecycle.launch(owner, name, make_study(TINY | own))
        for name, own in (("Large", {"board_size": 10}), ("Short", {"steps": 9}))
    )
    work()
    comparison = compare(signed_in, finished, large).context["comparison"]
    assert comparison.finding().startswith(
        "These groups had different tasks: 6×6 squares, 6 boxes and 80 steps; and 10×10 squares, 22 boxes "
        "and 222 steps. Scores out of 10 and 26 are not tested against each other."
    )
    assert [line.difference is None for line in comparison.lines] == [True, False, True, True]
    assert "6 boxes and 9 steps. " in compare(signed_in, finished, short).context["comparison"].finding()


def test_the_curves_table_is_whole_though_its_figure_is_thinned(owner, signed_in):
    long = lifecycle.launch(
        owner,
        "Long",
        make_study(TINY | {"agents": "reactive", "replicates": 1, "generations": 450, "steps": 2}),
    )
    work()
    path = f"{long.get_absolute_url()}compare/"
    assert [int(row["x"]) for row in table_of(signed_in, path, table="curves")] == list(range(451))
    assert len(signed_in.get(path).context["shown"].charts()[1].traces[-1]["x"]) == 400


def test_exported_mazes_are_paired_with_their_originals(owner, signed_in):
    found = lifecycle.launch(owner, "Found", make_study(TINY_MAZES))
    work()
    mazes = read_mazes(body(signed_in.get(f"{found.get_absolute_url()}runs/mazes-d3-r5/mazes.json")).decode())
    again = lifecycle.launch(owner, "Again", make_study(TINY_MAZES | {"maze_files": mazes[:4]}))
    work()
    row = table_of(signed_in, "/experiments/compare/", experiment=[found.pk, again.pk], table="tests")[2]
    assert (row["pairs"], row["verdict"]) == ("4", "the same")


def test_the_records_keep_published_figures_out_of_the_true_scores(finished, member, signed_in):
    lifecycle.launch(member, "Hers", make_study(TINY))
    work()
    page = signed_in.get("/records/")
    published = [
        each for table in page.context["tables"].values() for each in table if each.source == "published"
    ]
    assert [each.score for each in published] == [9.8395, None, None]
    for words in (
        "9.84, on 74,760",
        "256 sampled",
        "9.9856",
        "9.9942",
        "7.58",
        "8.27",
        "By Zoë",
        "everyone in",
    ):
        assert words in page.text
    assert "Your own" not in page.text


def test_a_large_group_is_thinned_but_its_box_is_of_all_its_results():
    values = [*range(1, 1000), 5000]
    large, small = (Sample(Group("a", "A", 0), Scale(), each, []) for each in (values, values[:MOST_POINTS]))
    chart = distributions("Score", [Series("Large", 0), Series("Small", 1)], [large, small])
    box, whole = chart.traces
    assert [box[name] for name in ("lowerfence", "q1", "median", "q3", "upperfence", "mean")] == [
        [each] for each in (1, 250.5, 500.5, 750.5, 999, 504.5)
    ]
    (points,) = box["x"]
    assert (len(points), points[0], points[-1]) == (MOST_POINTS, 1, 5000)
    assert whole["x"] == small.values
    assert "Of 400 to 1,000 results a group, at most 400 are points" in chart.caption
    assert plotly.io.from_json(chart.as_json()).data
    assert "Every result is a point (400 a group)" in distributions("Score", [Series("", 0)], [small]).caption
