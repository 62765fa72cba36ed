"""Lists in a world's settings give several tasks within one experiment."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import ConfigError
from engine.studies.configs import make_study, read_config, with_changes, write_config
from engine.studies.stored import stored_study
from engine.studies.used import stored_config
from tests.engine.studies.test_arena import TINY, finished

PAIRED = TINY | {
    "worlds": "nback,simon",
    "lists": "paired",
    "nback": {"back": [3, 31, 63], "decks": "1, 2, 3"},
    "simon": {"length": [2, 4]},
}


def keys(config):
    return [task.key for task in make_study(config).config.tasks]


def test_lists_are_paired_or_crossed_within_a_world_and_never_across_worlds():
    assert keys(PAIRED) == ["simon-2", "simon-4", "nback-3-1", "nback-31-2", "nback-63-3"]
    crossed = with_changes(PAIRED, {"lists": "crossed", "nback.back": "3, 5, 3", "nback.decks": [1, 2]})
    assert keys(crossed)[2:] == ["nback-3-1", "nback-3-2", "nback-5-1", "nback-5-2"]
    assert keys(with_changes(PAIRED, {"nback.decks": [3, 3, 3]}))[2:] == ["nback-3", "nback-31", "nback-63"]


def test_a_task_gives_what_it_would_alone():
    rows = finished(PAIRED)[1]
    (alone,) = finished(with_changes(PAIRED, {"worlds": "nback", "nback.back": "31", "nback.decks": "2"}))[1]
    listed = {"champion": "nback-31-2-gp-1.lisp", "simon.length": "", "nback.back": "31", "nback.decks": "2"}
    assert rows[3] == alone | listed
    assert (alone["task"], alone["champion"]) == ("back=31 decks=2", "nback-gp-1.lisp")


def test_the_table_says_which_runs_climbed_a_ladder():
    rows = finished(TINY | {"worlds": "nback,counting", "nback": {"back": [1, 3]}, "ladder": True})[1]
    assert [row["ladder"] for row in rows] == ["false", "true", "false"]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(1, 4), st.integers(1, 2)), min_size=1, max_size=4),
    st.sampled_from(["paired", "crossed"]),
    st.sampled_from([[1], [1, 2]]),
)
def test_tasks_survive_being_stored_written_and_sent(pairs, lists, seeds):
    backs, decks = map(list, zip(*pairs, strict=True))
    study = make_study(PAIRED | {"nback": {"back": backs, "decks": decks}, "lists": lists, "seed": seeds})
    wanted = set(pairs) if lists == "paired" else {(back, count) for back in backs for count in decks}
    assert sorted((task.world.back, task.world.decks) for task in study.config.tasks[2:]) == sorted(wanted)
    assert len(study.runs()) == len(seeds) * (2 + len(wanted))
    for again in (
        stored_study(stored_config(study)),
        make_study(read_config(write_config(study))),
        pickle.loads(pickle.dumps(study)),  # As it goes to a child process.
    ):
        assert again.runs() == study.runs()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"nback.decks": [2, 3]}, "nback.back: paired lists .* nback.back has 3 and nback.decks has 2"),
        ({"lists": "crossed"}, "nback: to look 63 back, decks must be 2 or more, not 1"),
        ({"simon.length": "2, x"}, "simon.length: should be a whole number, not 'x'"),
        (
            {"simon.length": list(range(1, 60))},
            "simon.length: the lists make 59 tasks of simon; the limit is 50",
        ),
        ({"simon.length": []}, "simon.length: choose at least one"),
        ({"lists": "paired, crossed"}, "lists: takes one value"),
    ],
)
def test_lists_that_make_no_tasks_are_refused(changes, cause):
    with pytest.raises(ConfigError, match=cause):
        make_study(with_changes(PAIRED, changes))
