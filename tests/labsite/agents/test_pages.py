import plotly.io
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.studies.configs import make_study
from labsite.experiments import lifecycle
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, body, work

CLEAN = "(main (IF-T-E (EQ UpperMiddle 2) 14 (IF-T-E (Write UpperLeft 1) 7 0)))"


def upload(client, data):
    return client.post("/workbench/", {"file": SimpleUploadedFile("mine.lisp", data)})


def test_a_program_as_people_save_it_scores_as_the_clean_one(signed_in):
    saved = "\ufeff; mine\r\n\r\n" + CLEAN.swapcase().replace(" (", " ; why\r\n\t(")
    assert (
        upload(signed_in, saved.encode()).context["score"]
        == upload(signed_in, CLEAN.encode()).context["score"]
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"(main " + b"(NOT " * 100_000, "at most 200 deep"),
        (b" " * 50_000_000, "limit of 5 MB"),
        (b"\xff\xfe(", "UTF-8"),
    ],
    ids=["deep", "large", "foreign"],
)
def test_a_monstrous_file_is_refused_with_the_limit(signed_in, data, cause):
    answer = upload(signed_in, data)
    assert (answer.status_code, cause in answer.text) == (422, True)


def test_a_guest_sees_a_stored_analysis_and_can_start_none(finished, signed_in, client):
    agent = "runs/memory-1/generations/2/"
    shared = finished.links.create().get_absolute_url() + agent
    assert client.post(f"{shared}analyse/").status_code == 404
    assert client.get(f"{shared}?part=damage").status_code == 404
    for _ in range(2):
        signed_in.post(f"{finished.get_absolute_url()}{agent}analyse/")
    assert finished.children.count() == 1
    work()
    page = client.get(shared)
    for chart in page.context["damage_charts"]:
        assert plotly.io.from_json(
            chart.as_json().replace("var(--wash)", "white").replace("var(--series-2)", "blue")
        ).data
    assert len(body(client.get(f"{shared}?part=damage")).splitlines()) == 1 + 2 * (20 + 8)


def test_a_link_to_one_run_puts_no_other_beside_it_and_shows_no_others_analysis(finished, signed_in, client):
    signed_in.post(f"{finished.get_absolute_url()}champions/analyse/")
    work()
    page = (
        finished.links.create(run=finished.runs.get(key="memory-1")).get_absolute_url()
        + "runs/memory-1/generations/3/"
    )
    assert "memory-2" not in client.get(page).text
    assert client.get(page, {"beside": "memory-1.0"}).status_code == 200
    assert client.get(page, {"beside": "memory-2.3"}).status_code == 422
    assert {line.split(b",")[0] for line in body(client.get(page, {"part": "models"})).splitlines()} == {
        b"subject",
        b"memory-1",
    }


def test_only_new_champions_need_analysing_and_the_tables_are_those_of_one_analysis(owner, signed_in):
    config = TINY | {"agents": "memory", "steps": 5, "memory_size": 3}
    extended, direct = (
        lifecycle.launch(owner, "Same", make_study(config | {"replicates": n})) for n in (2, 3)
    )
    page, whole = (f"{each.get_absolute_url()}champions/" for each in (extended, direct))
    work()
    signed_in.post(f"{extended.get_absolute_url()}runs/memory-2/generations/3/analyse/")
    for each in (page, whole):
        signed_in.post(f"{each}analyse/")
    work()
    lifecycle.extend(extended, {"replicates": 3})
    work()
    shown = signed_in.get(page)
    assert [row[0] for row in shown.context["summary"].rows] == ["memory-1", "memory-2"]
    assert "Analyse 1 more champion<" in shown.text
    assert "Sensor damage" in signed_in.get(f"{extended.get_absolute_url()}runs/memory-1/generations/3/").text
    signed_in.post(f"{page}analyse/")
    work()
    assert [each.run_count for each in extended.children.all()] == [1, 1, 1]
    for part in ("results", "damage", "models"):
        assert body(signed_in.get(page, {"part": part})) == body(signed_in.get(whole, {"part": part}))
    assert signed_in.get(page).context["charts"] == signed_in.get(whole).context["charts"]


def test_an_analysis_is_of_one_agent_in_one_world(owner, signed_in):
    config = TINY | {"agents": "memory", "replicates": 1, "founder": "(main 0)", "generations": 0}
    sweep = lifecycle.launch(owner, "Sweep", make_study(config | {"steps": [2, 3], "population": 2}))
    work()
    pages = [f"{sweep.get_absolute_url()}conditions/{n}/runs/memory-1/generations/0/" for n in (1, 2)]
    signed_in.post(f"{pages[0]}analyse/")
    first, second = (signed_in.get(page).context for page in pages)
    assert first["shown"].text == second["shown"].text
    assert (bool(first["analysis"]), second["analysis"]) == (True, None)


def test_a_controller_run_has_its_replay_analysis_archive_and_record(owner, signed_in):
    search = {"evaluations": 300_000, "contenders": 1, "states": 4}
    experiment = lifecycle.launch(
        owner, "Mine", make_study(TINY | {"agents": "controller", "replicates": 1, "controller": search})
    )
    lifecycle.launch(owner, "Longer games", make_study(TINY | {"steps": 200}))
    work()
    url = experiment.get_absolute_url()
    assert list(signed_in.get(url).context["extendable"]) == ["replicates"]
    signed_in.post(f"{url}runs/controller-1/generations/3/analyse/")
    work()
    page = signed_in.get(f"{url}runs/controller-1/generations/3/", {"damage": "sensor-1-noise"})
    assert [(fact.cells, fact.other_cells) for fact in page.context["facts"]] == [([], 0)] * 4
    for exported in (experiment, experiment.children.get()):
        archive = SimpleUploadedFile(
            "a.zip", body(signed_in.get(f"{exported.get_absolute_url()}archive.zip"))
        )
        assert signed_in.post("/experiments/import/", {"archive": archive}, follow=True).status_code == 200
    header = body(signed_in.get("/experiments/all-results.csv")).decode().splitlines()[0].split(",")
    assert len(header) == len(set(header))
    everything = {"experiment": list(Experiment.objects.values_list("pk", flat=True))}
    assert signed_in.get("/experiments/compare/", everything).status_code < 500
    records = signed_in.get("/records/").text
    assert "Mine · Controller, replicate 1" in records
    assert "Longer games" not in records
