import re

import pytest

from engine.settings import declared_settings
from engine.studies.configs import make_study
from engine.studies.presets import PRESETS
from engine.studies.used import stored_config
from labsite.experiments.form_layout import all_inputs
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from tests.engine.metamaze.examples import FIGURE_ONE


def as_posted(study):
    return {field.name: field.value for field in all_inputs(study)}


@pytest.mark.parametrize("preset", PRESETS)
def test_an_untouched_form_shows_every_setting_and_launches_its_preset(signed_in, preset):
    study = make_study(PRESETS[preset].config)
    url = f"/experiments/new/?preset={preset}"
    form = signed_in.get(url).text
    for name, field in declared_settings(type(study.config)):
        assert f'name="{name}"' in form
        assert field.description
    launched = signed_in.post(url, as_posted(study) | {"name": "Untouched"}, follow=True)
    assert stored_config(Experiment.objects.get().study) == stored_config(study)
    assert "No worker is running" in launched.text


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"board_size": "3"}, "Should be at least 4, not &#x27;3&#x27;"),
        ({"agents": []}, "Choose at least one"),
        ({"crossover": "0.95"}, "must not add up to more than 1"),
        ({"population": '"><script>'}, 'value="&quot;&gt;&lt;script&gt;"'),
        ({"name": " "}, "This field is required"),
        ({"boards": "1,500"}, "write 1500 for the number, or &quot;1, 500&quot; for the list"),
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


def test_every_wrong_field_is_marked_at_once(signed_in):
    wrong = {"boards": "1,500", "seed": "x", "steps": "5, 0", "elites": "1, 2, -1", "controller.states": "0"}
    form = signed_in.get("/experiments/new/", wrong)
    assert form.context["marks"].keys() == wrong.keys()
    assert form.text.count("aria-invalid") == len(wrong)
    assert opened(form) == ["Experiment", "World", "Evolution", "Breeding", "Search for controllers"]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ({"crossover": "0.95"}, {"crossover", "mutation"}),
        ({"preset": "portegys", "discovery.candidates": "7"}, {"discovery.mazes", "discovery.candidates"}),
    ],
)
def test_a_fault_that_spans_settings_marks_each(signed_in, query, marked):
    form = signed_in.get("/experiments/new/", query)
    assert set(re.findall(r'id="setting-([\w.]+)"[^>]*aria-invalid', form.text)) == marked


def opened(form):
    return re.findall(r"<details open>\s*<summary>(.*)</summary>", form.text)


def test_the_sections_that_a_link_or_a_clone_changed_are_open(queued, signed_in):
    assert opened(signed_in.get("/experiments/new/?preset=teller-quick")) == ["Experiment"]
    assert opened(signed_in.get("/experiments/new/?board_size=8&elites=1")) == ["Experiment", "World"]
    assert opened(signed_in.get(f"/experiments/new/?clone=experiments/{queued.pk}")) == [
        "Experiment",
        "Evolution",
    ]


def test_notes_may_have_20_000_characters_whatever_their_line_ends(queued, signed_in):
    notes, address = "a\n" * 9_999 + "bc", f"{queued.get_absolute_url()}rename/"
    for extra, status in ("", 302), ("d", 422):
        sent = {"name": "Mine", "notes": notes.replace("\n", "\r\n") + extra}
        assert signed_in.post(address, sent).status_code == status
        assert Experiment.objects.get().notes == notes


def test_the_settings_panel_shows_the_upload_and_nothing_that_was_not_used(owner, signed_in):
    study = make_study({"study": "metamaze", "learners": "elman", "maze_files": [FIGURE_ONE] * 2})
    page = signed_in.get(launch(owner, "Uploaded", study).get_absolute_url())
    shown = {field.label: field.shown for section in page.context["sections"] for field in section.inputs}
    assert shown["Uploaded mazes"] == "2 of 3 doors, 4 rooms"
    assert "Epochs" in shown and not {"Rooms", "Doors", "Mazes", "Memory blocks"} & shown.keys()
