import csv
import html
import json
import re

import plotly.io
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from engine.learners.learner import Learner
from engine.learners.qlearning import QLearning
from engine.metamaze.files import read_mazes, write_mazes
from engine.studies.configs import make_study
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment, ShareLink
from labsite.metamaze.drawing import START, draw_trial
from tests.engine.metamaze.examples import FIGURE_ONE, ORIGINAL
from tests.labsite.conftest import body, work

DISCOVERED = {"study": "metamaze", "rooms": "5,10", "doors": "3", "discovery": {"mazes": 3, "candidates": 60}}
IMPORTED = {
    "study": "metamaze",
    "maze_files": [FIGURE_ONE, *read_mazes(ORIGINAL)],
    "learners": "elman,qlearning",
}


def finished_url(owner, config):
    experiment = launch(owner, "Mazes", make_study(config))
    work()
    return experiment.get_absolute_url()


def charts(page):
    found = re.findall(r'id="caption-([\w-]+)"[^>]*data-figure="([^"]*)"', page.text)
    return {key: json.loads(html.unescape(figure)) for key, figure in found}


def csv_rows(response):
    return list(csv.DictReader(body(response).decode().splitlines()))


def test_figures_show_the_numbers_of_the_csv_beside_the_authors(owner, signed_in):
    url = finished_url(owner, DISCOVERED | {"learners": "elman,gru"})
    rows = [row for row in csv_rows(signed_in.get(f"{url}success.csv")) if row["regime"] == "context"]
    for query, column in ("", "pooled"), ("?average=per-maze", "per_maze"):
        figures = charts(signed_in.get(url + query))
        star, elman, gru, _ = figures["context-3"]["data"]
        assert elman["y"] + gru["y"] == [float(row[column]) for row in rows]
        assert star["y"] == [88.1, 56.5]
    assert len(figures) == 1 + 3 * 3
    for figure in figures.values():
        layout = plotly.io.from_json(json.dumps(figure)).layout
        assert layout.xaxis.title.text
        assert layout.yaxis.title.text


def test_pages_open_before_any_work_is_done(owner, signed_in):
    url = launch(owner, "Queued", make_study(DISCOVERED)).get_absolute_url()
    assert "No learner has been tested yet" in signed_in.get(url).text
    assert "No maze has been kept yet" in signed_in.get(f"{url}runs/mazes-d3-r5/").text
    assert "No maze has been learned yet" in signed_in.get(f"{url}runs/gru-plain-d3-r5-m0/").text
    assert signed_in.get(f"{url}runs/gru-plain-d3-r5-m0/mazes/0/trials/0/").status_code == 404


def test_every_replay_ends_as_its_trial_was_scored(owner, signed_in):
    url = finished_url(owner, IMPORTED | {"learners": "elman"})
    page = signed_in.get(f"{url}runs/mazes-d3-r4/mazes/0/").text
    trials = re.findall(r'class="trial (\w+)" href="([^"]+)"', page)
    assert len(trials) == 3 + 9 + 9
    assert {outcome for outcome, _ in trials} == {"passed", "failed"}
    for outcome, replay in trials:
        assert ("reaches the goal" in signed_in.get(replay).context["verdict"]) == (outcome == "passed")


def test_a_trial_is_drawn_with_its_own_exit_door_and_the_wrong_one():
    styles = {arc[:2]: arc.style for arc in draw_trial(FIGURE_ONE, FIGURE_ONE.paths[2], 1, wrong=(2, 0)).arcs}
    assert [door for door, style in styles.items() if style == "walked"] == [
        (0, 1),
        (3, 2),
        (START, 1),
        (2, 1),
    ]
    assert styles[2, 0] == "aside shut"


def test_a_maze_page_draws_probabilities_or_only_the_moves_seen(owner, signed_in):
    url = finished_url(owner, IMPORTED)
    ours, original = (f"{url}runs/mazes-d{doors}-r4/mazes/0/" for doors in (3, 2))
    assert "Door 2 of room 3 leads to room 2, and is open in 30% of instances" in signed_in.get(ours).text
    arcs = signed_in.get(f"{ours}?instance=2").context["drawing"].arcs
    assert {arc[:2] for arc in arcs if "shut" in arc.style} == {(1, 0), (1, 1), (1, 2)}
    assert {arc[:2] for arc in arcs if "walked" in arc.style} == {(0, 1), (3, 2)}
    seen = signed_in.get(original)
    assert "with no probabilities" in seen.text
    assert {arc[:2] for arc in seen.context["drawing"].arcs} == {(0, 0), (0, 1), (2, 1)}
    assert read_mazes(body(signed_in.get(f"{ours}maze.json")).decode()) == (FIGURE_ONE,)
    for missing in ("0/?instance=3", "0/trials/0/", f"{10**30}/"):
        assert signed_in.get(ours.removesuffix("0/") + missing).status_code == 404


def test_a_link_to_one_run_shows_its_mazes_and_replays_and_no_other_run(owner):
    finished_url(owner, IMPORTED | {"maze_files": [FIGURE_ONE] * 26, "regimes": "plain"})
    experiment, visitor = Experiment.objects.get(), Client()
    link = ShareLink.objects.create(
        experiment=experiment, run=experiment.runs.get(key="elman-plain-d3-r4-m25")
    )
    run = f"{link.get_absolute_url()}runs/elman-plain-d3-r4-m25/"
    assert [label for label, *_ in visitor.get(f"{run}mazes/25/").context["trainings"]] == ["Elman"]
    assert visitor.get(f"{run}mazes/25/trials/2/").status_code == 200
    assert len(read_mazes(body(visitor.get(f"{link.get_absolute_url()}mazes.json")).decode())) == 1
    for other in (
        f"{run}mazes/0/",
        f"{run}mazes/25/trials/3/",
        run.replace("elman", "qlearning") + "mazes/25/",
    ):
        assert visitor.get(other).status_code == 404


def post_form(client, *files, query="preset=portegys", **fields):
    uploads = [SimpleUploadedFile(name, content) for name, content in files]
    form = {"name": "Mine", "learners": "gru", "regimes": "plain", "mazes": uploads} | fields
    return client.post(f"/experiments/new/?{query}", form)


def test_uploaded_mazes_replace_discovery_and_a_clone_keeps_or_drops_them(signed_in):
    windows = ORIGINAL.replace("\n", "\r\n").encode("utf-8-sig")
    post_form(signed_in, ("a.out", windows), ("b.json", write_mazes([FIGURE_ONE]).encode()))
    clone = f"clone=experiments/{Experiment.objects.get().pk}"
    post_form(signed_in, query=clone)
    post_form(signed_in, query=clone, discover="true")
    both = (*read_mazes(ORIGINAL), FIGURE_ONE)
    assert [each.study.config.maze_files for each in Experiment.objects.order_by("pk")] == [both, both, ()]


@pytest.mark.parametrize(
    ("content", "message"),
    [(ORIGINAL[:-7].encode(), "cut&amp;.out: line 21: the file ends here"), (b"\xff\xfe", "not UTF-8")],
)
def test_a_bad_upload_is_refused_with_its_name_and_line(signed_in, content, message):
    answer = post_form(signed_in, ("cut&.out", content))
    assert (answer.status_code, message in answer.text) == (422, True)


def test_files_that_a_refused_form_lost_are_not_silently_replaced_by_discovery(signed_in):
    refused = post_form(signed_in, ("a.out", ORIGINAL.encode()), seed="-1")
    assert 'name="had_mazes"' in refused.text
    assert "Choose the maze files again" in post_form(signed_in, had_mazes="true").text
    assert not Experiment.objects.exists()


def test_a_trained_learner_is_damaged_and_mapped_from_its_replay(owner, signed_in):
    url = finished_url(owner, IMPORTED | {"learners": "gru,qlearning", "regimes": "context"})
    gru, baseline = (f"{url}runs/{name}-context-d3-r4-m0/mazes/0/trials/1/" for name in ("gru", "qlearning"))
    intact, blinded = signed_in.get(f"{gru}?damage=sensor-2-zero").context["replay"]["games"]
    assert intact["actions"] == intact["right"]
    assert intact["sensors"][0] == [0, 0, 1, 0] != blinded["sensors"][0] == [0, 0, 0, 0]
    assert intact["memory"][0] != blinded["memory"][0]
    assert re.search(r"relies on \d+ memory cell", signed_in.get(f"{gru}?part=analysis").text)
    assert "but on no single memory cell" in signed_in.get(f"{baseline}?part=analysis").text
    assert body(signed_in.get(f"{gru}?part=damage")).count(b"\n") == 1 + 2 * (16 + 4)
    assert b"start," in body(signed_in.get(f"{gru}?part=models"))
    assert signed_in.get(f"{baseline}?damage=cell-0-zero").status_code == 422


def test_a_learner_that_is_no_agent_has_the_replay_alone(owner, signed_in, monkeypatch):
    monkeypatch.setattr(QLearning, "agent", Learner.agent)
    url = finished_url(owner, IMPORTED | {"learners": "qlearning", "regimes": "plain"})
    page = signed_in.get(f"{url}runs/qlearning-plain-d3-r4-m0/mazes/0/trials/0/")
    assert page.context["replay"]["games"][0]["names"]["cells"][0] == "door value 0"
    assert "No damage" not in page.text
    assert "What does it rely on?" not in page.text
