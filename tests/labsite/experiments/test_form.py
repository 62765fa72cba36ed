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
    assert "Waiting for a worker" in launched.text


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
