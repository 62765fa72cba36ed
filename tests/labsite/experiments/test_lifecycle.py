import pytest

from engine.errors import InputError
from engine.studies.configs import make_study
from labsite.accounts.models import Allowance
from labsite.experiments import lifecycle, scheduler, tasks
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, files, work


@pytest.mark.parametrize("base", [TINY, TINY | {"memory_size": [5, 9], "agents": "memory"}])
@pytest.mark.parametrize("more", [{"replicates": 3}, {"generations": 6}, {"replicates": 3, "generations": 4}])
def test_extending_equals_having_asked_at_first(owner, signed_in, base, more):
    extended, direct = (lifecycle.launch(owner, "Same", make_study(config)) for config in (base, base | more))
    work()
    assert signed_in.post(f"{extended.get_absolute_url()}extend/", more).status_code == 302
    work()
    assert files(extended) == files(direct)
    charts = [signed_in.get(each.get_absolute_url()).context["lead_chart"] for each in (extended, direct)]
    assert charts[0] == charts[1]
    extended.refresh_from_db()
    assert (extended.status, extended.progress, extended.run_count) == (
        "done",
        pytest.approx(1),
        direct.run_count,
    )


@pytest.mark.parametrize(
    "more", [{"replicates": 1}, {"replicates": 2}, {"generations": "5, 6"}, {"generations": "x"}]
)
def test_a_refused_extension_changes_nothing(finished, signed_in, more):
    before = files(finished)
    assert signed_in.post(f"{finished.get_absolute_url()}extend/", more).status_code == 422
    assert (files(finished), Experiment.objects.get().status) == (before, "done")


def test_a_cancelled_experiment_resumes_to_the_same_files(finished, owner, signed_in, monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_SECONDS", 0)
    stopped = lifecycle.launch(owner, "Stopped", make_study(TINY))
    for _ in range(6):
        tasks.take_turn()
    signed_in.post(f"{stopped.get_absolute_url()}cancel/")
    assert not scheduler.claimable().exists()
    signed_in.post(f"{stopped.get_absolute_url()}resume/")
    work()
    assert files(stopped) == files(finished)


def test_a_member_cannot_queue_past_the_limit_but_the_owner_can(member, owner):
    study = make_study({"study": "tartarus"})
    Allowance(pk=1, hours=1.5 * sum(run.cost for run in study.runs()) / 3600).save()
    first = lifecycle.launch(member, "First", study)
    with pytest.raises(InputError, match="a member's limit"):
        lifecycle.launch(member, "Second", study)
    assert Experiment.objects.count() == 1
    lifecycle.cancel(first)
    for user in (member, owner, owner):
        lifecycle.launch(user, "Admitted", study)
    with pytest.raises(InputError, match="a member's limit"):
        lifecycle.resume(first)
