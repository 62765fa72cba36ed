"""A maze keeps its number, and so its seeds and results, through export and import."""

import json
import re
from itertools import chain

import pytest

from engine.errors import ConfigError
from engine.metamaze.files import read_mazes, write_mazes
from engine.metamaze.maze import Maze
from engine.studies.configs import make_study, read_config, write_config
from engine.studies.metamaze.mazes import MazeRecord
from engine.studies.stored import stored_study
from tests.engine.metamaze.examples import FIGURE_ONE
from tests.engine.studies.test_metamaze import outputs, run_here, study_of, table

QUICK = {"learners": "qlearning", "regimes": "context", "rooms": "5", "discovery.mazes": 28}


def results(study, seconds=60):
    return table(outputs(study, run_here(study, seconds)), "results")


@pytest.fixture(scope="module")
def found():
    study = study_of(**QUICK)
    return [record.read() for _, record in run_here(study).of(MazeRecord)], results(study)


@pytest.mark.parametrize("files", [[[27]], [[3]], [[25, 26, 27]], [[26], [0, 1], [7]]])
def test_exported_parts_give_the_rows_that_they_gave(found, files):
    mazes, rows = found
    given = [maze for file in files for maze in read_mazes(write_mazes(mazes[number] for number in file))]
    study = make_study(read_config(write_config(study_of(**QUICK, maze_files=given))))
    assert results(study, 0) == [rows[number] for number in sorted(chain(*files))]


def test_mazes_that_claim_one_number_are_all_kept():
    mazes = [FIGURE_ONE.model_copy(update={"number": number}) for number in (None, 0, 2, 2, None)]
    assert [row["maze"] for row in results(study_of(**QUICK, maze_files=mazes))] == list("01234")


def test_a_sweep_can_use_imported_mazes():
    assert len(study_of(**QUICK, seed="1,2", maze_files=[FIGURE_ONE]).runs()) == 4


def test_stored_mazes_are_not_checked_again_but_new_ones_are(monkeypatch):
    study = study_of(**QUICK, maze_files=[FIGURE_ONE])
    stored = json.loads(json.dumps(study.as_dict()))
    monkeypatch.setattr(Maze, "_link_places", lambda maze: {})
    assert stored_study(stored) == study and stored_study(stored).runs() == study.runs()
    with pytest.raises(ConfigError, match="not linked"):
        make_study(stored)


@pytest.mark.parametrize("case", [str.title, str.upper])
def test_the_keywords_of_a_file_may_have_capitals(case):
    assert read_mazes(re.sub('"[a-z]+"', lambda word: case(word[0]), write_mazes([FIGURE_ONE]))) == (
        FIGURE_ONE,
    )
