"""Safe defaults, a full disk, many viewers, and input from anywhere."""

import json
import logging
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.settings import declared_settings
from engine.studies.choosing import complete
from engine.studies.configs import make_study
from engine.studies.presets import PRESETS
from engine.studies.registry import STUDIES
from labsite.accounts.models import ApiToken
from labsite.experiments.lifecycle import launch, resume
from labsite.experiments.views import results
from tests.labsite.conftest import TINY, body, files, work
from tests.processes import CHECKOUT, Lab


@pytest.mark.parametrize("path", ["", pytest.param("/labs/mnemolab", marks=pytest.mark.slow)])
def test_the_deployment_check_is_clean_behind_tls(tmp_path, path):
    env = {
        "MNEMOLAB_URL": f"https://lab.example.org{path}",
        "MNEMOLAB_HOME": str(tmp_path),
        "DJANGO_ALLOW_ASYNC_UNSAFE": "",
    }
    command = [
        sys.executable,
        "manage.py",
        "check",
        "--deploy",
        "--fail-level=WARNING",
        "--settings=labsite.settings",
    ]
    assert subprocess.call(command, cwd=CHECKOUT, env=os.environ | env) == 0


def test_an_unknown_host_and_a_huge_form_are_each_told_why(signed_in):
    assert "MNEMOLAB_HOSTS" in signed_in.get("/", headers={"Host": "elsewhere.example"}).text
    assert "limit of 20 MB" in signed_in.post("/workbench/", {"text": "(" * 21_000_000}).text


def test_a_logged_error_does_not_hold_the_share_token(finished, monkeypatch, caplog):
    link = finished.links.create()
    monkeypatch.setattr(results, "status_counts", lambda scope: 1 / 0)
    assert Client(raise_request_exception=False).get(link.get_absolute_url()).status_code == 500
    (console,) = (each for each in logging.root.handlers if each.name == "console")
    logged = console.format(caplog.records[-1])
    assert "ZeroDivisionError" in logged
    assert link.token in caplog.text
    assert link.token not in logged


@pytest.mark.django_db(transaction=True)
def test_a_full_database_fails_clearly_and_a_retry_ends_as_if_it_never_was(owner, signed_in):
    study = make_study(TINY | {"generations": 60, "population": 100})
    whole = launch(owner, "Before", study)
    work()
    expected, stopped = files(whole), launch(owner, "During", study)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        pages = cursor.execute("PRAGMA page_count").fetchone()[0]
        cursor.execute(f"PRAGMA max_page_count = {pages + 3}")
        try:
            work()
            refused = signed_in.post("/presets/portegys/launch/")
        finally:
            cursor.execute("PRAGMA max_page_count = 1000000000")
        assert cursor.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert (refused.status_code, "is full" in refused.text) == (507, True)
    assert "is full" in signed_in.get(stopped.get_absolute_url()).text
    resume(stopped)
    work()
    assert files(stopped) == files(whole) == expected


@pytest.mark.slow
def test_fifty_viewers_of_a_live_study_meet_no_error(tmp_path, capfd):
    with Lab(tmp_path) as lab:
        experiment = lab.post("/presets/teller/launch/")

        def watch(viewer):
            views, page = 0, experiment + ("runs/memory-1/" if viewer % 5 == 0 else "")
            while views < 4 and lab.status(experiment) in ("queued", "running"):
                views += bool(lab.get(page))
                time.sleep(4)  # With the look at the status, a request every two seconds, as a page makes.
            return views

        with ThreadPoolExecutor(50) as pool:
            assert min(pool.map(watch, range(50))) > 1
        lab.wait_for(experiment)
    assert "locked" not in capfd.readouterr().err


NAMES = sorted(
    {name for study in STUDIES.values() for name, _ in declared_settings(complete(study.config_type))}
)
NAMES += ["study", "preset", "name", "set", "maze_files", "subjects", "mona", "discovery"]
WORDS = st.sampled_from(
    [*PRESETS, *STUDIES, "auto", "memory", "program", "annealing", "1,2", "(main 1)", "\0", "\ud800"]
)
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-2, 120)
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | WORDS
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=4,
)
CHANGES = st.dictionaries(st.sampled_from(NAMES) | st.text(max_size=5) | WORDS, VALUES, max_size=3)
FUZZING = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.slow
@FUZZING
@given(
    st.sampled_from(["teller-quick", "portegys-quick"]), CHANGES, st.sampled_from(["set", "whole", "bare"])
)
def test_the_api_answers_anything_with_a_launch_or_a_reason(owner, preset, changes, shape):
    sent = {
        "set": {"preset": preset, "set": changes},
        "whole": {"preset": preset} | changes,
        "bare": changes,
    }[shape]
    with transaction.atomic():
        client = Client(headers={"Authorization": f"Bearer {ApiToken.issue(owner, 'fuzz')}"})
        answer = client.post("/api/experiments", json.dumps(sent), "application/json")
        transaction.set_rollback(True)
    assert answer.status_code == 201 or (answer.status_code in (400, 422) and answer.json()["detail"])


@pytest.mark.parametrize(
    "sent", [b"", b"[]", b"\xff", b"[" * 100_000, b'{"seed": 1' + b"0" * 5000 + b"}"], ids=len
)
def test_the_api_refuses_what_is_not_a_config(owner, sent):
    client = Client(headers={"Authorization": f"Bearer {ApiToken.issue(owner, 'fuzz')}"})
    assert client.post("/api/experiments", sent, "application/json").status_code in (400, 422)


@pytest.mark.slow
@FUZZING
@given(
    st.sampled_from(
        [
            "/experiments/new/",
            "/experiments/",
            "/experiments/compare/",
            "/play/",
            "{}",
            "{}compare/",
            "{}champions/",
            "{}runs/memory-1/generations/1/",
        ]
    ),
    st.dictionaries(
        st.sampled_from(
            [
                *NAMES[:20],
                "page",
                "board",
                "moves",
                "damage",
                "beside",
                "part",
                "clone",
                "experiment",
                "reference",
                "search",
            ]
        ),
        st.text(max_size=6)
        | st.from_regex(r"[0-9]{1,30}(-[0-9]{1,3}){0,4}|memory-[12]\.[0-9]{1,30}", fullmatch=True),
        max_size=2,
    ),
)
def test_no_query_breaks_a_page(finished, signed_in, page, query):
    answer = signed_in.get(page.format(finished.get_absolute_url()), query)
    assert answer.status_code < 500
    body(answer)
