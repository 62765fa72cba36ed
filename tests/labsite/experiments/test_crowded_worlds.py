"""Version 0.1.0 drew the boards of crowded worlds in another way, and no experiment mixes the two."""

import pytest

from engine.errors import InputError
from engine.studies.configs import make_study
from labsite.experiments import lifecycle
from labsite.experiments.models import Experiment, Status
from tests.labsite.conftest import TINY, work


def begun(owner, boxes, **stored):
    experiment = lifecycle.launch(
        owner, "Wide", make_study(TINY | {"board_size": 14, "boxes": boxes, "steps": 5})
    )
    Experiment.objects.filter(pk=experiment.pk).update(**stored)
    work()
    return Experiment.objects.get(pk=experiment.pk)


def test_only_an_old_experiment_in_a_crowded_world_stops(owner):
    assert begun(owner, 72).status == begun(owner, 48, results_version=1).status == Status.DONE
    old = begun(owner, 72, results_version=1)
    assert old.status == Status.FAILED and "Clone the experiment" in old.runs.first().error
    with pytest.raises(InputError, match="clone it instead"):
        lifecycle.resume(old)
