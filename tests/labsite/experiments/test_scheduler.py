import re
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.searching.work import SearchWork
from engine.studies.slices import do_slice
from labsite.experiments import lifecycle, scheduler, tasks
from labsite.experiments.models import Checkpoint, Experiment, Run, Worker
from labsite.tartarus.models import Generation
from tests.labsite.conftest import TINY, files, work


def one_step(run):
    return do_slice(run.experiment.study, run.spec, MemoryRows([]), None, 0)


def end_leases():
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def test_slicing_changes_no_byte(finished, owner, monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_SECONDS", 0)
    sliced = lifecycle.launch(owner, "Sliced", make_study(TINY))
    work()
    assert set(sliced.runs.values_list("slices", flat=True)) == {4}
    assert files(sliced) == files(finished)
    assert (finished.status, finished.progress) == ("done", pytest.approx(1))
    assert Checkpoint.objects.count() == 8


def test_a_held_run_is_not_claimed_twice(queued):
    assert len({scheduler.claim_next().pk for _ in range(4)}) == 4
    assert scheduler.claim_next() is None


def test_a_worker_that_outlives_its_lease_stores_nothing(queued):
    frozen = scheduler.claim_next()
    end_leases()
    successor = scheduler.claim_next()
    assert successor.pk == frozen.pk
    scheduler.store_slice(frozen, one_step(frozen))
    assert not Generation.objects.exists()
    scheduler.store_slice(successor, one_step(successor))
    assert Generation.objects.count() == 1


@pytest.mark.parametrize("stop", [lifecycle.cancel, lifecycle.delete])
def test_a_slice_under_way_is_dropped_when_its_experiment_stops(queued, stop):
    run = scheduler.claim_next()
    done = one_step(run)
    stop(queued)
    scheduler.store_slice(run, done)
    assert not Generation.objects.exists()
    assert not scheduler.claimable().exists()
    assert set(Experiment.objects.values_list("status", flat=True)) <= {"cancelled"}


@pytest.mark.parametrize("stop", [lifecycle.cancel, lifecycle.delete])
def test_the_queue_page_says_what_a_worker_is_doing(queued, signed_in, stop):
    def doing():
        return strip_tags(re.search(r'<td class="text">(.*)</td>', signed_in.get("/status/").text)[1])

    Worker.objects.create(name="Only", seen=timezone.now() + timedelta(hours=1))
    run = scheduler.claim_next("Only")
    done = one_step(run)
    assert (doing(), scheduler.keep_claim(run)) == (run.title, True)
    stop(queued)
    assert (doing(), scheduler.keep_claim(run)) == ("Dropping cancelled work", False)
    scheduler.store_slice(run, done)
    assert doing() == "Nothing"
    Worker.objects.update(seen=timezone.now() - timedelta(seconds=9))
    assert doing() == "Not answering"


def test_a_lease_is_renewed_for_a_living_worker_and_ended_for_a_dead_one(queued):
    living, dead = scheduler.claim_next("Living"), scheduler.claim_next("Dead")
    Run.objects.filter(pk=living.pk).update(lease_until=timezone.now())
    assert scheduler.keep_claim(living)
    scheduler.end_leases("Dead")
    assert set(queued.runs.all()) - set(scheduler.claimable()) == {living}
    assert dead in scheduler.claimable()


def test_cancelling_a_finished_experiment_changes_nothing(finished):
    lifecycle.cancel(finished)
    assert Experiment.objects.get().status == "done"


def test_experiments_take_turns(queued, owner):
    later = lifecycle.launch(owner, "Later", make_study(TINY))
    assert [scheduler.claim_next().experiment_id for _ in range(2)] == [queued.pk, later.pk]


def test_a_run_that_keeps_killing_workers_fails_and_the_others_finish(queued):
    for _ in range(tasks.MOST_ATTEMPTS):
        scheduler.claim_next()
        end_leases()
    work()
    assert [run.status for run in queued.runs.all()] == ["failed", "done", "done", "done"]
    assert "died 5 times" in queued.runs.first().error
    assert Experiment.objects.get().status == "failed"


def test_an_error_in_the_engine_fails_the_run_and_the_page_says_so(queued, signed_in, monkeypatch):
    monkeypatch.setattr(SearchWork, "advance", lambda self: 1 / 0)
    work()
    assert "ZeroDivisionError" in signed_in.get(queued.get_absolute_url()).text


def test_another_engine_version_does_not_go_on(queued):
    Experiment.objects.update(results_version=0)
    work()
    assert not Generation.objects.exists()
    assert "another version" in queued.runs.first().error


def test_people_take_turns_however_much_each_has_queued(owner, member, client):
    for _ in range(4):
        lifecycle.launch(owner, "Many", make_study(TINY | {"replicates": 125}))
    tasks.take_turn()
    single = lifecycle.launch(member, "One", make_study(TINY | {"agents": "memory", "replicates": 2}))
    client.force_login(member)
    assert "Place 1 of 5 in the queue" in client.get(single.get_absolute_url()).text
    assert "Many" not in client.get("/status/").text
    assert [scheduler.claim_next().experiment.owner for _ in range(4)] == [member, owner, member, owner]
