import json

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.metamaze.files import read_mazes, write_mazes
from engine.studies.configs import make_study
from tests.engine.metamaze.examples import FIGURE_ONE


def by_links(links, rooms=4, goal=3, **more):
    links = [dict(zip(("room", "door", "to", "probability"), link, strict=False)) for link in links]
    return {"rooms": rooms, "doors": 2, "goal": goal, "links": links, **more}


def read(maze):
    (found,) = read_mazes(json.dumps({"format": "metamazes", "mazes": [maze]}))
    return found


@pytest.mark.parametrize("paths", [{}, {"paths": []}])
def test_links_without_probabilities_are_open_and_give_the_shortest_path(paths):
    maze = read(by_links([(0, 0, 1), (0, 1, 2), (1, 0, 2), (2, 1, 3)], number=7, **paths))
    assert [(path.rooms, path.doors) for path in maze.paths] == [((0, 2, 3), (1, 1))]
    assert (maze.number, maze.has_probabilities) == (7, True)


def test_a_file_and_a_config_give_the_same_paths_and_an_export_keeps_them():
    links = FIGURE_ONE.model_dump(exclude={"paths"})
    maze = read(links)
    assert len(maze.paths) > 2
    assert tuple(make_study({"study": "metamaze", "maze_files": [links]}).config.maze_files) == (maze,)
    assert read_mazes(write_mazes([maze])) == (maze,)
    assert read(links | {"seed": 1}).paths != maze.paths


def test_a_route_that_is_hardly_ever_open_is_still_taught():
    assert read(by_links([(room, 0, room + 1, 1e-6) for room in range(3)])).paths[0].rooms == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ([], "no route from the entry, room 0, to the goal, room 3: no door leaves the entry"),
        ([(0, 0, 1), (1, 0, 2)], "only rooms 1 and 2 can be reached"),
        ([(0, 0, 1), (3, 0, 1)], "only room 1 can be reached .a link leads one way"),
        ([(0, 0, 1), (1, 0, 3, 0)], "every way there has a door whose probability is 0"),
        ([(0, 0, 3), (0, 1)], "door 1 of room 0 needs a `to`"),
        ([(0, 0, 9)], "door 0 of room 0 does not fit"),
        ([(0, 0, 3, 2)], "maze 0 links 0 probability"),
    ],
)
def test_a_maze_that_cannot_be_solved_is_refused_with_the_reason(links, cause):
    with pytest.raises(InputError, match=cause):
        read(by_links(links))


DOORS = st.tuples(st.integers(0, 5), st.integers(0, 1))
BEYOND = st.tuples(st.integers(1, 5), st.sampled_from([0, 0.01, 0.5, 0.5, 1]))


@settings(max_examples=80)
@given(st.dictionaries(DOORS, BEYOND, min_size=6))
def test_a_maze_is_solved_exactly_if_it_has_a_route(doors):
    links = [(room, door, (room + ahead) % 6, chance) for (room, door), (ahead, chance) in doors.items()]
    graph = nx.DiGraph([(0, 0), *((room, to) for room, _, to, chance in links if chance)])
    if 5 in nx.descendants(graph, 0):
        assert {path.rooms[-1] for path in read(by_links(links, 6, 5)).paths} == {5}
    else:
        with pytest.raises(InputError, match="no route"):
            read(by_links(links, 6, 5))
