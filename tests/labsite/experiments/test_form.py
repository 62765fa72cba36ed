import pytest

from engine.studies.configs import declared_settings, make_study
from engine.studies.presets import PRESETS
from labsite.experiments.form_layout import sections
from labsite.experiments.models import Experiment


def as_posted(study):
    return {field.name: field.value for section in sections(study, {}) for field in section.inputs}


@pytest.mark.parametrize("preset", PRESETS)
def test_an_untouched_form_shows_every_setting_and_launches_its_preset(signed_in, preset):
    study = make_study(PRESETS[preset].config)
    url = f"/experiments/new/?preset={preset}"
    form = signed_in.get(url).text
    for name, field in declared_settings(type(study.config)):
        assert f'name="{name}"' in form
        assert field.description
    launched = signed_in.post(url, as_posted(study) | {"name": "Untouched"}, follow=True)
    assert Experiment.objects.get().study == study
    assert "No worker is running" in launched.text


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"board_size": "3"}, "Should be at least 4, not &#x27;3&#x27;"),
        ({"agents": []}, "Choose at least one"),
        ({"crossover": "0.95"}, "must not add up to more than 1"),
        ({"population": '"><script>'}, 'value="&quot;&gt;&lt;script&gt;"'),
        ({"name": "a\0b"}, "Null characters"),
    ],
)
def test_a_refused_form_names_the_cause_and_keeps_the_rest(signed_in, typed, message):
    posted = as_posted(make_study({"study": "tartarus", "seed": 4242})) | {"name": "Mine"} | typed
    answer = signed_in.post("/experiments/new/", posted)
    assert answer.status_code == 422
    assert message in answer.text
    assert 'value="4242"' in answer.text
    assert not Experiment.objects.exists()


def test_the_forms_link_opens_it_filled_in_for_another_member(signed_in, member, client):
    changes = {"memory_size": "5, 10", "agents": ["memory"], "rim_starts": "false, true"}
    posted = as_posted(make_study({"study": "tartarus"})) | changes | {"name": "Week 3"}
    estimate = signed_in.post("/experiments/new/estimate/", posted)
    assert "40 runs</strong> in 4 conditions" in estimate.text
    sign_in = client.get(estimate.context["link"], follow=True).context["next"]
    form = client.post(
        "/sign-in/", {"username": "zoë", "password": "right-horse", "next": sign_in}, follow=True
    )
    assert form.context["draft"].study == make_study({"study": "tartarus", **changes})
    assert 'value="Week 3"' in form.text


def test_a_shared_experiment_can_be_cloned_by_a_member(finished, member, client):
    client.force_login(member)
    form = client.get(f"/experiments/new/?clone=shared/{finished.links.create().token}")
    assert form.context["draft"].study == finished.study
