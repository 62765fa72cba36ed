"""A config stores what it uses, and opens without learners that have since gone."""

import io
import tomllib

import pytest

from engine.errors import InputError
from engine.searches.methods import GeneticProgramming
from engine.studies.configs import make_study, write_config
from engine.tartarus.world import Tartarus
from labsite.archives.reading import read_archive
from labsite.experiments.lifecycle import launch, resume
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, TINY_MAZES, body, files, work

QUICK = TINY_MAZES | {"learners": "qlearning", "discovery": {"mazes": 2, "candidates": 10}}


def groups_of(config):
    return {name for name, value in config.items() if isinstance(value, dict)}


@pytest.mark.parametrize(
    ("config", "groups"),
    [
        (TINY, set()),
        (TINY | {"search": "generational, annealing"}, {"annealing"}),
        (QUICK, {"qlearning", "discovery"}),
        (QUICK | {"gru": {"hidden": [4, 5]}}, {"qlearning", "gru", "discovery"}),
    ],
)
def test_only_the_groups_that_are_used_or_swept_are_stored(owner, config, groups):
    study = make_study(config)
    experiment = Experiment.objects.get(pk=launch(owner, "Some", study).pk)
    assert groups_of(experiment.config) == groups_of(tomllib.loads(write_config(study))) == groups
    assert experiment.study.runs() == study.runs()


def test_a_group_left_by_a_learner_that_is_gone_spoils_nothing(signed_in, owner):
    experiment = launch(owner, "Old", make_study(QUICK))
    old = experiment.study.as_dict() | {"lookup": {"span": 3, "layers": [8, 4], "mode": "a, b"}}
    Experiment.objects.update(config=old)
    work()
    assert Experiment.objects.get().status == "done" and "lookup" not in files(experiment)["experiment.toml"]
    for page in (experiment.get_absolute_url(), f"/experiments/new/?clone=experiments/{experiment.pk}"):
        answer = signed_in.get(page)
        assert answer.status_code == 200 and b"lookup" not in answer.content


def test_a_sweep_of_a_learner_that_left_no_note_keeps_its_conditions(signed_in, owner):
    experiment = launch(owner, "Old", make_study(QUICK | {"qlearning": {"rate": [0.2, 0.4]}}))
    config = experiment.config | {"learners": ["qlearning", "lookup"], "lookup": {"layers": [8, 4, 2]}}
    Experiment.objects.update(config=config)
    study = Experiment.objects.get().study
    assert study.swept == ["qlearning.rate"] and "the learner lookup" in study.missing[0]
    work()
    assert "the learner lookup" in experiment.runs.first().error
    assert b"which is not installed" in signed_in.get(experiment.get_absolute_url()).content


@pytest.mark.parametrize(
    "notes",
    [
        '{seed = \'{"noun": "learner"}\'}',
        '{lookup = \'{"noun": "dog"}\'}',
        '{lookup = \'{"noun": "learner", "shapes": {"model_config": "one"}}\'}',
        '{odd = \'{"noun": "world", "forms": [[{}, {"senses": [["Eye", -3]]}]]}\'}',
        "{lookup = 3}",
        "7",
    ],
)
def test_an_archive_with_a_damaged_note_is_refused(signed_in, owner, monkeypatch, notes):
    experiment = launch(owner, "Some", make_study(QUICK))
    signed_in.post(f"{experiment.get_absolute_url()}cancel/")
    monkeypatch.setattr(
        "engine.studies.output.write_config", lambda study: f"plug_ins = {notes}\n{write_config(study)}"
    )
    archive = body(signed_in.get(f"{experiment.get_absolute_url()}archive.zip"))
    with pytest.raises(InputError, match=r"damaged|plug_ins|senses must be a property"):
        read_archive(owner, io.BytesIO(archive), len(archive))


@pytest.mark.parametrize("changed", [Tartarus, GeneticProgramming])
def test_no_run_goes_on_under_another_version_of_its_world_or_search(owner, monkeypatch, changed):
    experiment = launch(owner, "Begun", make_study({"study": "arena", "learners": "gp", "replicates": 1}))
    monkeypatch.setattr(changed, "version", changed.version + 1)
    work()
    assert "another version" in experiment.runs.get().error
    with pytest.raises(InputError, match="another version"):
        resume(experiment)
