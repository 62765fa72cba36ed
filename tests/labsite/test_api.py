import json

import pytest
from django.test import Client

from labsite.accounts.models import ApiToken
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, body, files, work


@pytest.fixture
def api(signed_in):
    token = signed_in.post("/account/tokens/", {"name": "Script"}, follow=True).context["new_token"]
    return Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)


def launch(api, payload):
    return api.post("/api/experiments", payload, content_type="application/json")


@pytest.mark.parametrize("payload", [TINY, {"preset": "teller", "set": TINY, "name": "Named"}])
def test_launch_follow_and_download(finished, api, payload):
    launched = launch(api, payload).json()
    url = f"/api/experiments/{launched['id']}"
    assert api.get(url).json()["status"] == "queued"
    work()
    assert api.get(url).json()["status"] == "done"
    assert body(api.get(f"{url}/results.csv")).decode() == files(finished)["results.csv"]
    assert body(api.get(f"{url}/archive.zip")).startswith(b"PK")
    assert [each["id"] for each in api.get("/api/experiments").json()["items"]] == [
        launched["id"],
        finished.pk,
    ]


@pytest.mark.parametrize("name", ["limit", "offset"])
def test_a_huge_limit_or_offset_is_refused(api, name):
    assert [api.get(f"/api/experiments?{name}={10**digits}").status_code for digits in (9, 30)] == [200, 422]


def test_cancel(queued, api):
    assert api.post(f"/api/experiments/{queued.pk}/cancel").json()["status"] == "cancelled"


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ({"preset": "teller", "set": {"replicate": 2}}, "Did you mean replicates"),
        ({"preset": "teller", "set": {"crossover": float("inf")}}, "finite"),
        ({"preset": "teller", "set": 3}, "object"),
        ({"preset": "teller", "name": "x" * 300}, "200 characters"),
        ({"preset": "teller", "name": "\ud800"}, "lone surrogate"),
        ({"study": "analysis", "subjects": [{"text": "(main 0) ; \0"}]}, "'text' holds a NUL"),
        ({"preset": 7}, "no preset"),
        ({}, "name a study"),
        ([], "dict"),
    ],
)
def test_a_refusal_names_the_cause(api, payload, cause):
    answer = launch(api, json.dumps(payload))
    assert answer.status_code == 422
    assert cause in answer.text
    assert not Experiment.objects.exists()


def test_neither_a_revoked_token_nor_a_session_is_accepted(api, signed_in):
    signed_in.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert [launch(client, TINY).status_code for client in (api, signed_in)] == [401, 401]


def test_the_example_on_the_api_page_launches(api, signed_in):
    described = signed_in.get("/api/openapi.json").json()["paths"]["/api/experiments"]["post"]
    example = described["requestBody"]["content"]["application/json"]["schema"]["example"]
    assert launch(api, example).status_code == 201
