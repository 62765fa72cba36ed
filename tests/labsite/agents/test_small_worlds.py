"""The workbench and the games by hand, in the small worlds."""

import random

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.playing.tapes import NO_ANSWER
from engine.worlds.registry import WORLDS, make_world
from tests.engine.worlds.perfect import COUNTER, perfect_program
from tests.labsite.conftest import body

SMALL = ["tmaze", "simon", "nback", "counting", "dilemma"]


@pytest.mark.parametrize("name", WORLDS.built_in)
def test_every_world_has_a_starter_that_plays_and_can_be_bettered(signed_in, name):
    page = signed_in.get("/workbench/", {"world": name}).context
    assert page["text"].startswith(";") and page["agent"].world == make_world(name)
    assert page["score"].mean < (page["world"].best_score or 10)


def test_the_starters_do_what_their_comments_say(signed_in):
    for name, setting in ("simon", "length"), ("nback", "back"):
        assert signed_in.get(f"/workbench/?world={name}&{name}.{setting}=2").context["score"].mean == 1
    assert "(memory 27)" in signed_in.get("/workbench/?world=counting&counting.kinds=2").context["text"]


def test_a_program_is_kept_downloaded_and_copied_with_its_world_and_settings(signed_in):
    form = {"world": "counting", "counting.kinds": " 13 ", "text": f"(memory 64) (main {COUNTER})"}
    address = signed_in.post("/workbench/", form | {"action": "keep"}).url
    (game,) = signed_in.get(address).context["replay"]["games"]
    assert (game["drawing"], game["points"], len(game["kinds"])) == ("counts", 1, 13)
    assert body(signed_in.get(address, {"part": "file"})).startswith(
        b"(world counting kinds=13)\n(memory 64)"
    )
    copied = signed_in.get("/workbench/", {"copy": address}).context
    assert (copied["world"], copied["score"].mean) == (make_world("counting", kinds=13), 1)
    assert [(each.name, each.world_name) for each in copied["kept"]] == [("My counting agent", "counting")]


def test_a_file_plays_in_the_world_that_it_names(signed_in):
    file = SimpleUploadedFile("mine.lisp", perfect_program(make_world("nback")).encode("utf-8-sig"))
    page = signed_in.post("/workbench/", {"file": file})
    assert page.context["score"].mean == 1 and "names another world" in page.text


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"world": "counting", "counting.kinds": "2"}, "M must be 27 or more, not 20"),
        ({"world": "nback", "nback.back": "60"}, "decks must be 2 or more"),
        ({"world": "nback", "nback.bakc": "5"}, "Did you mean back"),
        ({"world": "dilemma", "whole": ""}, "choose at least one"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_what_was_typed(signed_in, form, cause):
    page = signed_in.post("/workbench/", {"text": "(main 1) ; Mine", "action": "keep"} | form)
    assert page.status_code == 422 and cause in page.text and "(main 1) ; Mine" in page.text


def test_evolving_keeps_the_settings_of_tartarus(signed_in):
    form = {"text": "(main 0)", "action": "evolve", "world": "tartarus", "tartarus.board_size": "8"}
    assert "&board_size=8" in signed_in.post("/workbench/", form).url


@pytest.mark.parametrize(
    "form",
    [
        {"world": "counting", "text": "(memory 33) (main (Write Card 1))"},
        {"world": "dilemma", "dilemma.rounds": "7", "text": "(main (OR Random (EQ Theirs 2)))"},
        {"world": "metamaze", "text": "(main Door1)"},
    ],
    ids=lambda form: form["world"],
)
def test_evolving_in_another_world_fills_in_the_arenas_form(signed_in, form):
    agent = signed_in.post("/workbench/", form).context["agent"]
    draft = signed_in.post("/workbench/", form | {"action": "evolve"}, follow=True).context["draft"]
    assert draft.problems == {}
    (task,), breeding = draft.study.config.tasks, draft.study.config.gp
    assert task.world == agent.world and breeding.founder == agent.stored
    assert breeding.vocabulary.startswith("memory")


def turn(client, name, step, moves):
    query = {"world": name, "episode": 5, "step": step, "moves": "-".join(map(str, moves)), "part": "turn"}
    return client.get("/play/", query).json()


@pytest.mark.parametrize("name", SMALL[:4])
def test_a_person_is_told_only_the_senses_and_scores_as_an_agent_would(client, db, name):
    (shown,), (answers,), _ = make_world(name).named_start("5").tape
    moves = answers[answers != NO_ANSWER].tolist()
    for step in 0, len(answers) // 2, len(answers) - 1:
        made = moves[: np.sum(answers[:step] != NO_ANSWER)]
        told = {"seen": shown[step].tolist(), "is_asking": answers[step] != NO_ANSWER}
        assert turn(client, name, step, made) == told | {"step": step, "moves": made}
    assert turn(client, name, len(answers), moves)["game"]["points"] == 1
    slipped = turn(client, name, len(answers), [int(not moves[0]), *moves[1:]])
    assert slipped["game"]["points"] == pytest.approx(1 - 2 / len(moves))


@pytest.mark.parametrize("name", SMALL)
def test_the_page_is_the_same_whatever_is_hidden(client, db, name):
    pages = [client.get("/play/", {"world": name, "episode": seed}).context["game"] for seed in (1, 2)]
    assert pages[0]["rules"] == pages[1]["rules"]
    assert set(pages[0]["turn"]) == {"step", "moves", "seen", "is_asking"}


def test_bad_games_are_refused_with_the_cause(client, db):
    for query, cause in {
        "world=metamaze": "People can play tartarus, tmaze",
        "world=chess": "chess",
        "world=simon&simon.length=0": "at least 1",
        "world=simon&step=6": "from 0 to 5",
        "world=simon&step=3&moves=4": "below 4",
        "world=simon&step=3&moves=1-1": "one for each step that asked",
        "world=simon&step=3": "one for each step that asked",
        "world=dilemma&episode=²": "named by its seed",
    }.items():
        page = client.get(f"/play/?{query}")
        assert page.status_code in (400, 422) and cause in page.text, query


@pytest.mark.slow
def test_no_address_breaks_a_game(client, db):
    chance, words = (
        random.Random(1),
        ["", "0", "1", "3", "0-1", "1-1-1", "-", "-1", "9" * 30, "x", "٣", "\0", "nan"],
    )
    for _ in range(300):
        name = chance.choice(SMALL)
        keys = [
            "step",
            "moves",
            "episode",
            "whole",
            *(f"{name}.{each}" for each in WORLDS[name].model_fields),
        ]
        query = {key: chance.choice(words) for key in chance.sample(keys, 2)}
        assert client.get("/play/", query | {"world": name}).status_code in (200, 400, 422), query
