"""Any column of results.csv, compared alike by the page, the command line and Python."""

import csv
import json
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mnemolab
from engine.errors import InputError
from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.searching.work import ChampionRecord
from labsite.experiments import lifecycle
from labsite.experiments.charts import name_key, plain, told_apart
from tests.labsite.conftest import TINY, TINY_MAZES, body, files, work
from tests.labsite.test_cli import lab

ARENA = {"study": "arena", "worlds": "tartarus", "learners": "gp,reactive", "replicates": 2}
SMALL_GP = {"generations": 2, "population": 10}


def written(owner, folder, config):
    """An experiment, and the folder that `lab run` would write of it."""
    experiment = lifecycle.launch(owner, folder.name, make_study(config))
    work()
    folder.mkdir()
    for name, text in files(experiment).items():
        (folder / name).write_text(text)
    return experiment


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize(
    ("config", "other", "measure"),
    [
        (TINY | {"agents": "random,memory-random"}, {"boards": "4,8"}, "size"),
        (TINY_MAZES, {"elman": {"epochs": [5, 9]}}, "correct"),
        pytest.param(
            ARENA | {"gp": SMALL_GP, "learners": "gp"}, {"seed": "2,3"}, "steps", marks=pytest.mark.slow
        ),
    ],
)
def test_page_command_and_python_agree(owner, signed_in, tmp_path, config, other, measure):
    folders = tmp_path / "one", tmp_path / "two & more"
    numbers = [written(owner, *each).pk for each in zip(folders, (config, config | other), strict=True)]
    for asked in ("score", measure):
        query = {"experiment": numbers, "measure": asked}
        page = signed_in.get("/experiments/compare/", query)
        table, latex = (
            body(signed_in.get("/experiments/compare/", query | {"table": name})).decode("utf-8-sig")
            for name in ("tests", "latex")
        )
        python, command = mnemolab.compare(*folders, measure=asked), ("compare", *folders, "--measure", asked)
        assert python.finding == page.context["comparison"].finding() == lab(*command).stdout.splitlines()[0]
        assert python.latex() == latex == lab(*command, "--latex").stdout
        assert lab(*command, "--csv").stdout == table
        assert python.table()["mean"] == [float(row["mean"]) for row in rows_of(table)]
    own = rows_of((folders[0] / "results.csv").read_text())
    who = next(iter(own[0]))
    first = [float(row[measure]) for row in own if row[who] == own[0][who]]
    assert python.table()["mean"][0] == pytest.approx(fmean(first))
    assert python.table()["results"][0] == len(first)
    assert measure != "correct" or python.table()["pairs"][2] == 6  # Mazes stay paired in any measure.


def invented(sizes, **settings):
    """A result whose runs, in their order, leave champions of these sizes and all score 1."""
    study = make_study(TINY | {"replicates": 6} | settings)
    rows = MemoryRows(study.runs())
    for run in study.runs():
        rows.records[run.name] = [ChampionRecord(3, 1.0, 1.0, 0.0, 9, sizes(run), "(main 0)")]
    return mnemolab.Result("Made up", study, rows)


@pytest.mark.parametrize(
    ("extra", "replicates", "opening"),
    [
        (100, 6, "The mean size is higher for Memory than for Reactive: 303.50 against 203.50"),
        (-100, 6, "The mean size is lower for Memory than for Reactive"),
        (10**12, 120, "The mean size is higher for Memory than for Reactive: 1,000,000,000,260 against"),
        (0, 6, "The mean size is the same for Memory as for Reactive"),
        (1, 6, "It is not clear that the mean size differs between Memory and Reactive"),
        (100, 2, "There are too few runs to tell Memory from Reactive by the mean size"),
    ],
)
def test_a_finding_names_its_measure_and_calls_nothing_better(extra, replicates, opening):
    def size(run):
        return 200 + run.labels["replicate"] + extra * (run.labels["agent"] == "memory")

    result = invented(size, replicates=replicates)
    assert mnemolab.compare(result, measure="size").finding.startswith(opening)
    assert mnemolab.compare(result).finding.startswith("Memory scores the same as Reactive")


def test_a_sweeps_finding_calls_no_size_the_best():
    result = invented(
        lambda run: 100 * run.condition + run.labels["replicate"], boards="4,8,16", replicates=9
    )
    measure, _, effects = result.study.measured(result.rows, "size")
    summary = result.study.summary_of(effects, measure.title)
    said = " ".join([summary.finding, *summary.remarks])
    assert "the mean size is higher for boards = 16 than for boards = 4: 305.00 against 105.00" in said
    assert not any(word in said for word in ("best", "worst", "beats", "scores"))


def test_groups_and_references_are_chosen_and_renamed_by_name():
    result = invented(lambda run: 9, boards="4,8")
    names = {"boards = 8 · Memory": "Many"}
    table = mnemolab.compare(result, groups="agent=memory", reference="boards=8", names=names).table()
    assert (table["group"], table["reference"]) == (["Many", "boards = 4 · Memory"], [None, "Many"])
    for wrong in ({"groups": ["Mona"]}, {"reference": "Mona"}, {"names": {"Mona": "x"}}):
        with pytest.raises(InputError, match=r"no group “Mona”.*boards = 4 · Memory"):
            mnemolab.compare(result, **wrong)


def test_two_settings_get_an_interaction_plot_in_any_measure(owner, signed_in, tmp_path):
    sweep = written(
        owner, tmp_path / "sweep", TINY | {"agents": "memory", "elites": "0,1", "boards": "4,8,6"}
    )
    chart = signed_in.get(sweep.get_absolute_url(), {"measure": "size"}).context["lead_chart"]
    rows = rows_of((tmp_path / "sweep" / "results.csv").read_text())
    for elites, trace in zip("01", chart.traces, strict=True):
        sizes = [[int(r["size"]) for r in rows if (r["elites"], r["boards"]) == (elites, x)] for x in "468"]
        assert (trace["name"], trace["x"]) == (f"Memory · elites = {elites}", [4, 6, 8])
        assert trace["y"] == list(map(fmean, sizes))
    assert b"Size of the champion, mean" in body(
        signed_in.get(sweep.get_absolute_url(), {"measure": "size", "table": "latex"})
    )
    name = "elites = 0, boards = 4"
    page = signed_in.get(f"{sweep.get_absolute_url()}compare/", {name_key(plain(name)): "<b>Few</b>"})
    assert name_key(plain(name)) == json.loads(page.context["shown"].charts()[0].as_json())["names"][name]
    assert "&lt;b&gt;Few&lt;/b&gt;</a>" in page.text and "<b>Few" not in page.text
    assert "\nFew," in lab("compare", tmp_path / "sweep", "--rename", f"{name}=Few", "--csv").stdout


def test_a_folder_as_people_save_it_reads_alike_and_a_bad_one_is_refused(owner, tmp_path):
    written(owner, folder := tmp_path / "mine", TINY)
    results, clean = folder / "results.csv", lab("compare", folder).stdout
    head, *lines = (text := results.read_text()).splitlines()
    added = [f"{head},Lines".upper(), "", *(f"{line},{place}" for place, line in enumerate(lines))]
    results.write_text("\ufeff" + "\r\n".join(added) + "\r\n\r\n")
    assert lab("compare", folder).stdout == clean
    assert mnemolab.compare(folder, measure="lines").table()["mean"] == [1, 2]
    results.write_text("\n".join([head, *lines[:-1]]))
    assert mnemolab.compare(folder).table()["unfinished_runs"] == [0, 1]
    for content, arguments, cause in [
        (text, ["--measure", "champion"], "no measure 'champion'. Choose score, best_fitness, size"),
        (text, ["--rename", "Memory"], "OLD=NEW"),
        (text, [tmp_path / "nowhere"], "has no experiment.toml"),
        (text + "1,2\n", [], "2 cells stand under"),
        (text.replace("true_score", "points"), [], "'true_score' is missing"),
        (text.replace("memory-1", "mona-1"), [], "'mona-1' is missing or unknown"),
        ("", [], "empty"),
    ]:
        results.write_text(content)
        refused = lab("compare", folder, *arguments)
        assert refused.exit_code == 2 and cause in refused.stderr

    @settings(max_examples=40)
    @given(st.integers(0, len(text)), st.integers(0, 30), st.text(',"\n\0-.19enaif', max_size=6))
    def damage_is_read_or_refused(start, length, put):
        results.write_text(text[:start] + put + text[start + length :])
        assert lab("compare", folder).exit_code in (0, 2)

    damage_is_read_or_refused()


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 39)), min_size=1, max_size=40))
def test_no_two_groups_share_marker_and_dash(groups):
    traces = [each.trace() for each in told_apart([("", *group) for group in groups])]
    assert len({(trace["marker"]["symbol"], trace["line"]["dash"]) for trace in traces}) == len(groups)


def test_an_agent_keeps_its_colour_and_an_experiment_its_dash():
    groups = [("", agent, experiment) for experiment in "abcd" for agent in range(4)]
    traces = [each.trace() for each in told_apart(groups)]
    colours = {(agent, trace["line"]["color"]) for (_, agent, _), trace in zip(groups, traces, strict=True)}
    dashes = {(own, trace["line"]["dash"]) for (_, _, own), trace in zip(groups, traces, strict=True)}
    assert len(colours) == len(dashes) == 4
    arena, mazes = make_study(ARENA | {"learners": "gp"}).config, make_study(TINY_MAZES).config
    assert arena.place("learners", "gru") == mazes.place("learners", "gru")


def test_success_on_unseen_instances_is_paired_by_maze(owner, tmp_path):
    written(owner, folder := tmp_path / "unseen", TINY_MAZES | {"unseen": 4})
    rows = rows_of((folder / "results.csv").read_text())
    own = [
        float(row["unseen_success"]) for row in rows if row["learner"] == "elman" and row["unseen_success"]
    ]
    table = mnemolab.compare(folder, measure="unseen_success").table()
    assert (table["mean"][0], table["pairs"][1]) == (pytest.approx(fmean(own)), len(own))
