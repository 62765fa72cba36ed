import csv
import io

import pytest

from engine.studies.configs import make_study
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from labsite.spreadsheets import as_text
from tests.labsite.conftest import TINY, TINY_MAZES, body, work


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"search": "ÜBUNG"}, ["Übung (1)"]),
        ({"search": "(1) monday"}, ["Übung (1)"]),
        ({"search": ".*"}, []),
        ({"status": "done"}, ["Tiny"]),
        ({"study": "metamaze"}, ["Übung (1)"]),
        ({"member": "owner"}, ["Tiny"]),
    ],
)
def test_search_and_filters(finished, member, signed_in, query, names):
    Experiment.objects.filter(pk=launch(member, "Übung (1)", make_study(TINY_MAZES)).pk).update(
        notes="For Monday"
    )
    assert [each.name for each in signed_in.get("/experiments/", query).context["page"]] == names


def test_one_csv_holds_everyones_results_with_names_as_text(owner, member, signed_in):
    launch(member, "=SUM(A1) 記憶", make_study(TINY))
    launch(owner, "Mazes", make_study(TINY_MAZES))
    work()
    launch(member, "Not begun", make_study(TINY))
    data = body(signed_in.get("/experiments/all-results.csv"))
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    expected = [("Zoë", "'=SUM(A1) 記憶")] * 4 + [("Zoë", "Not begun")] + [("owner", "Mazes")] * 12
    assert [(row["member"], row["name"]) for row in rows] == expected
    assert (rows[0]["agent"], rows[0]["learner"], rows[-1]["learner"]) == ("reactive", "", "qlearning")


@pytest.mark.parametrize(
    ("words", "cell"),
    [
        ("-1+2", "'-1+2"),
        (" @x", "' @x"),
        ("\n=1", "'\n=1"),
        ("a-b; -0.5\r\n- more (20)\n+ less", "a-b; -0.5\n- more (20)\n+ less"),
        ("a;=SUM(1)\n-cmd|x", "a;'=SUM(1)\n'-cmd|x"),
    ],
)
def test_formulas_are_disarmed(words, cell):
    assert as_text(words) == cell


def test_the_csv_shows_the_settings_that_differ_and_what_was_imported(owner, member, signed_in):
    launch(member, "Swept", make_study(TINY | {"agents": "memory", "replicates": 1, "boards": "5, 9"}))
    copied = launch(member, "Copied", make_study(TINY | {"agents": "memory", "replicates": 1, "seed": 7}))
    work()
    Experiment.objects.filter(pk=copied.pk).update(imported=True)
    launch(owner, "Mazes", make_study(TINY_MAZES))
    rows = list(csv.DictReader(io.StringIO(body(signed_in.get("/experiments/all-results.csv")).decode())))
    shown = ("name", "imported", "setting_boards", "setting_seed", "setting_elman.epochs")
    assert [tuple(map(row.get, shown)) for row in rows] == [
        ("Swept", "false", "5", "1", ""),
        ("Swept", "false", "9", "1", ""),
        ("Copied", "true", "40", "7", ""),
        ("Mazes", "false", "", "1", "50"),
    ]
    assert "setting_board_size" not in rows[0]
