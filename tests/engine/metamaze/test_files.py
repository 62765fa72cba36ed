import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.metamaze.files import read_mazes, write_mazes
from engine.metamaze.regimes import REGIMES, make_task
from tests.engine.metamaze.examples import FIGURE_ONE, ORIGINAL

LINES = ORIGINAL.splitlines()


def refusal(text):
    with pytest.raises(InputError) as caught:
        read_mazes(text)
    return caught.value


def test_the_original_format_gives_paths_and_the_moves_seen():
    (maze,) = read_mazes(ORIGINAL)
    assert (maze.rooms, maze.doors, maze.goal, maze.seed) == (4, 2, 3, -77)
    assert [(path.rooms, path.doors) for path in maze.paths] == [((0, 3), (0,)), ((0, 0, 2, 3), (0, 1, 1))]
    leads_to = {(link.room, link.door): link.to for link in maze.links}
    assert leads_to == {(0, 0): 3, (0, 1): 2, (2, 1): 3, (3, 0): None, (3, 1): None}
    assert not maze.has_probabilities


@pytest.mark.parametrize(
    "saved",
    [
        ORIGINAL.replace("\n", " \r\n"),
        ORIGINAL.replace("\n", "\n\n"),
        ORIGINAL.replace(" ", "\t"),
        ORIGINAL.upper(),
        ORIGINAL + "=" * 36,
    ],
)
def test_a_file_as_people_save_it_equals_a_clean_one(saved):
    assert read_mazes(saved) == read_mazes(ORIGINAL)


def test_json_keeps_everything():
    mazes = (FIGURE_ONE, *read_mazes(ORIGINAL))
    assert read_mazes(write_mazes(mazes)) == mazes


@pytest.mark.parametrize("kept", range(2, len(LINES)))
def test_a_truncated_file_is_refused_at_its_last_line(kept):
    error = refusal("\n".join(LINES[:kept]))
    assert (error.line, "ends here" in error.cause) == (kept, True)


def test_a_file_cut_after_a_whole_maze_and_a_separator_still_reads():
    assert len(read_mazes(ORIGINAL + LINES[0])) == 1


@pytest.mark.parametrize(
    ("line", "old", "new", "cause"),
    [
        (2, "numRooms=4", "numRooms=400", "rooms"),
        (11, "Door=0", "Door=7", "not linked"),
        (12, "doors: 1 1", "doors: 1", "each of 2 doors"),
        (17, "doors: 1 1", "doors: 1 0", "other doors on line 10"),
        (18, "Door=1", "Door=0", "leads to room 2 here"),
        (19, "mark=7", "mark=8", "should have mark 7"),
        (19, "id=2", "id=9", "not among"),
        (19, "goals: 0", "goals: 1", "the one goal"),
        (20, "Door=1", "Door=2", "not the goal"),
    ],
)
def test_a_wrong_line_is_named(line, old, new, cause):
    lines = list(LINES)
    lines[line - 1] = lines[line - 1].replace(old, new)
    error = refusal("\n".join(lines))
    assert (error.line, cause in error.cause) == (line, True)


def test_paths_that_no_one_policy_can_follow_are_refused():
    error = refusal("\n".join(LINES[:14] + LINES[16:]))
    assert (error.line, "after the same rooms" in error.cause) == (16, True)


@pytest.mark.parametrize(
    "text", ["", "learner,regime\nelman,plain", "[1]", '{"format": "other"}', '{"a":' * 10**5]
)
def test_a_foreign_file_is_refused(text):
    assert refusal(text).line == 1


def test_a_wrong_maze_in_json_is_named_with_its_line():
    first, *rest, second, last = write_mazes([FIGURE_ONE] * 2).splitlines()
    error = refusal("\n".join([first, *rest, second.replace('"goal":2', '"goal":1'), last]))
    assert str(error) == "line 3: maze 1: path 0, step 5: the path does not end in the goal, room 1"


def test_a_path_through_a_door_that_its_instance_shuts_is_refused():
    document = json.loads(write_mazes([FIGURE_ONE]))
    document["mazes"][0]["paths"][0]["open"][1] = False
    assert "both open and shut" in refusal(json.dumps(document)).cause


@settings(max_examples=400)
@given(st.sampled_from([ORIGINAL, write_mazes([FIGURE_ONE])]), st.data())
def test_a_damaged_file_is_refused_or_gives_usable_mazes(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 2))
        text = text[:at] + data.draw(st.text('0123459-e.,:="[]{} \n٣', max_size=2)) + text[at + cut :]
    try:
        mazes = read_mazes(text)
    except InputError as error:
        line = error.line
    else:
        line = 1
        for task in (make_task(maze, regime) for maze in mazes for regime in REGIMES):
            for step in (step for trial in task.training for step in trial.steps):
                assert 0 <= step.mark < task.marks
                assert step.door is None or step.doors[step.door]
    assert 1 <= line <= text.count("\n") + 1
