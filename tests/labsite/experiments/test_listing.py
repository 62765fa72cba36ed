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
    [("a-b", "a-b"), ("-1+2", "'-1+2"), (" @x", "' @x"), ("a;=1", "a;'=1"), ("a\r\n+1", "a \n'+1")],
)
def test_formulas_are_disarmed(words, cell):
    assert as_text(words) == cell
