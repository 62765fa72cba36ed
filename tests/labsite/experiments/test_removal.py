import json
import lzma
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from datetime import timedelta
from urllib.error import HTTPError

import pytest
from django.apps import apps
from django.utils import timezone

from engine.studies.configs import make_study
from labsite.experiments import lifecycle, removal
from labsite.experiments.models import Experiment, Run
from tests.labsite.conftest import TINY, files, work
from tests.labsite.experiments.racing import ACTIONS, PAGES
from tests.processes import CHECKOUT, Lab, lab_command, wait_until
from tests.released.test_format_1 import EXPERIMENTS, FROZEN, member
from tests.services import postgresql


def row_counts():
    of_results = ("experiments", "tartarus", "analysis")
    return {m: m._base_manager.count() for m in apps.get_models() if m._meta.app_label in of_results}


def test_a_deleted_experiment_is_gone_at_once_and_its_rows_go_in_batches(
    finished, owner, signed_in, monkeypatch
):
    counts, kept = row_counts(), files(finished)
    doomed = lifecycle.launch(owner, "Doomed", make_study(TINY))
    work()
    path, link = doomed.get_absolute_url(), doomed.links.create().get_absolute_url()
    signed_in.post(f"{path}champions/analyse/")
    signed_in.post(f"{path}extend/", {"generations": 5})
    for name, value in (("HOLD_SECONDS", 0), ("SMALL_ROWS", 5), ("LARGE_ROWS", 2)):
        monkeypatch.setattr(removal, name, value)
    lifecycle.delete(doomed)
    assert Run.objects.filter(experiment=doomed).exists()
    assert [signed_in.get(page).status_code for page in (path, link, f"{path}results.csv")] == [404] * 3
    for page in ("/", "/experiments/", "/records/", "/status/"):
        assert "Doomed" not in signed_in.get(page).text
    assert not Run.objects.filter(status__in=("queued", "running")).exists()
    removal.clear_away()
    assert (row_counts(), files(finished)) == (counts, kept)


def test_a_hidden_experiment_is_kept_until_it_expires(finished):
    for hours, left in ((1, 1), (-1, 0)):
        Experiment.with_hidden.update(expires=timezone.now() + timedelta(hours=hours))
        removal.clear_away()
        assert Experiment.with_hidden.count() == left


@pytest.mark.slow
@pytest.mark.parametrize("at_scale", [False, True], ids=["SQLite", "PostgreSQL"])
def test_beside_a_delete_pages_are_whole_and_actions_find_nothing(tmp_path, at_scale):
    with ExitStack() as stack:
        env = {"MNEMOLAB_HOME": str(tmp_path), "MNEMOLAB_HOSTS": "testserver"}
        if at_scale:
            env["DATABASE_URL"] = stack.enter_context(postgresql()).url
        command = [sys.executable, "-m", "tests.labsite.experiments.racing"]
        answers = subprocess.check_output(command, cwd=CHECKOUT, env=os.environ | env, timeout=300)
    assert json.loads(answers) == [dict.fromkeys(PAGES, 200), dict.fromkeys(ACTIONS, 404)]


@pytest.mark.slow
def test_a_lab_of_the_first_version_and_its_backups_shrink_as_experiments_are_deleted(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "lab.sqlite3").write_bytes(lzma.decompress((FROZEN / "lab.backup.xz").read_bytes()))

    def stored():
        return sum(file.stat().st_size for file in home.glob("lab.sqlite3*") if "shm" not in file.name)

    def backed_up(name):
        assert lab_command("backup", tmp_path / name, MNEMOLAB_HOME=str(home)).returncode == 0
        return (tmp_path / name).stat().st_size

    with Lab(home, workers=1) as lab:
        before = backed_up("before")
        for visitor in (lab, member(lab, "Zoë"), member(lab, "Émile")):
            for number in sorted(EXPERIMENTS.values(), reverse=True):
                with suppress(HTTPError):  # It is somebody else's.
                    visitor.post(f"/experiments/{number}/delete/")
        wait_until(lambda: stored() < 0.6 * before)
        assert backed_up("after") < 0.6 * before
