"""Where a maze's rooms and doors go in a picture. Points are complex numbers, which makes turning simple."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import networkx

from engine.metamaze.maze import ENTRY, Link, Maze, Path

RADIUS = 17
MOST_WITH_PROBABILITIES = 16  # More labels than this would cover the drawing; the table has them all.
MOST_IN_A_TRIAL = 80  # With more doors than this, a replay draws only those that the trial tries.
LONGEST_ROW = 6
START, GOAL = -1, -2  # The rooms that a context trial adds.

Door = tuple[int, int]  # Room and door.


class Node(NamedTuple):
    room: int
    at: str
    text: str
    role: str  # "entry", "goal", "exit", "start" or blank.
    role_at: str
    visited: bool


class Arc(NamedTuple):
    room: int
    door: int
    line: str  # SVG path data.
    head: str
    x: float  # Of the label.
    y: float
    label: str
    about: str
    width: float
    style: str  # CSS classes.


class Drawing(NamedTuple):
    box: tuple[int, int, int, int]  # Left, top, width and height.
    nodes: list[Node]
    arcs: list[Arc]
    left_out: int  # Rooms that no known door joins to the entry.


def door_states(maze: Maze, path: Path | None) -> dict[Door, bool]:
    """Whether each (room, door) is open in the path's instance, as far as that is known."""
    if path is None:
        return {}
    if path.open is None:
        return {(room, door): to != room for room, door, to in path.moves()}
    return {(link.room, link.door): is_open for link, is_open in zip(maze.links, path.open, strict=True)}


def draw(maze: Maze, path: Path | None = None) -> Drawing:
    """The metamaze, or one instance with the teacher's path."""
    return _picture(
        maze, path, _known_doors(maze), {ENTRY: "entry", maze.goal: "goal"}, with_chances=path is None
    )


def draw_trial(maze: Maze, path: Path | None, context_door: int | None, wrong: Door | None = None) -> Drawing:
    """An instance, with the rooms that a context adds, and the `wrong` door even if it leads nowhere."""
    leads_to, roles = _known_doors(maze), {ENTRY: "entry", maze.goal: "goal"}
    if path and len(leads_to) > MOST_IN_A_TRIAL:
        tried = {move[:2] for move in path.moves()}
        leads_to = {door: to for door, to in leads_to.items() if door in tried or door == wrong}
    if context_door is not None:
        roles |= {maze.goal: "exit", START: "start", GOAL: "goal"}
        leads_to = {door: to for door, to in leads_to.items() if door[0] != maze.goal}
        leads_to |= {(START, context_door): ENTRY, (maze.goal, context_door): GOAL}
    if wrong:
        leads_to.setdefault(wrong, None)
    return _picture(maze, path, leads_to, roles)


def _known_doors(maze: Maze) -> dict[Door, int | None]:
    """Where each door leads. None is for a door that was tried, but never found open."""
    tried = {move[:2] for path in maze.paths for move in path.moves()}
    leads_to = {(link.room, link.door): link.to for link in maze.links}
    return {door: to for door, to in leads_to.items() if to is not None or door in tried}


def _picture(
    maze: Maze,
    path: Path | None,
    leads_to: dict[Door, int | None],
    roles: dict[int, str],
    with_chances: bool = False,
) -> Drawing:
    pairs = tuple((room, to) for (room, _), to in leads_to.items() if to is not None)
    places, (width, height) = _layout(pairs, maze.goal)
    leads_to = {door: to for door, to in leads_to.items() if door[0] in places}
    # A context trial gives the exit doors of its own.
    links = {(link.room, link.door): link for link in maze.links if roles.get(link.room) != "exit"}
    states, walked = door_states(maze, path), {move[:2] for move in path.moves()} if path else set()
    around: dict[int, list[complex]] = {room: [] for room in places}  # The directions that arrows take up.
    for (room, _), to in leads_to.items():
        if to is not None:
            around[room].append(_unit(places[to] - places[room]))
            around[to].append(-around[room][-1])
    wordy = with_chances and maze.has_probabilities and len(leads_to) <= MOST_WITH_PROBABILITIES
    arcs, parallel = [], Counter[tuple[int, int]]()
    for (room, door), to in leads_to.items():
        if to is None:
            arc = _arc(room, door, places[room], places[room] + 4.2 * RADIUS * _claim_gap(around[room]), 0)
        else:
            arc = _arc(
                room, door, places[room], places[to], 20 + (70 if wordy else 40) * parallel[room, to], wordy
            )
            parallel[room, to] += 1
        if link := links.get((room, door)):
            style = "walked" if (room, door) in walked else "aside" if path else ""
            if to is None or states.get((room, door)) is False:
                style += " shut"
            arcs.append(_described(arc._replace(style=style), link, wordy))
        else:
            arcs.append(arc._replace(style="aside shut" if to is None else "walked"))
    nodes = [
        Node(
            room,
            _xy(place),
            {START: "S", GOAL: "G"}.get(room, str(room)),
            roles.get(room, ""),
            _xy(_beside(_claim_gap(around[room]))),
            visited=path is None or room < 0 or room in path.rooms,
        )
        for room, place in places.items()
    ]
    arcs.sort(key=lambda arc: "walked" in arc.style)
    # Many doors between two rooms can bow out past the margin.
    xs = [0, width, *(round(arc.x) + reach for arc in arcs for reach in (-30, 30))]
    ys = [0, height, *(round(arc.y) + reach for arc in arcs for reach in (-20, 20))]
    box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    return Drawing(box, nodes, arcs, maze.rooms - sum(room >= 0 for room in places))


def _claim_gap(taken: list[complex]) -> complex:
    """The direction furthest from those taken, which it joins."""
    compass = [1j ** (step / 6) for step in range(24)]
    taken.append(max(compass, key=lambda way: min((abs(way - other) for other in taken), default=0)))
    return taken[-1]


def _beside(way: complex) -> complex:
    """Where a room's word goes; words are wider than they are tall."""
    return complex(way.real * (RADIUS + 26), way.imag * (RADIUS + 17))


@lru_cache(maxsize=64)
def _layout(pairs: tuple[tuple[int, int], ...], goal: int) -> tuple[Mapping[int, complex], tuple[int, int]]:
    """The rooms joined to the entry, with the goal to its right, and the picture's width and height."""
    graph = networkx.Graph(list(pairs))
    rooms = sorted(networkx.node_connected_component(graph, ENTRY))
    joined: networkx.Graph[int] = networkx.empty_graph(rooms)
    joined.add_edges_from(graph.edges(rooms))
    if networkx.diameter(joined) > LONGEST_ROW:  # Tie its ends together, so that it curls and has room.
        end = networkx.periphery(joined)[0]
        joined.add_edge(end, list(networkx.bfs_tree(joined, end))[-1], weight=2)
    untangled = networkx.spring_layout(joined, weight=None, seed=0)
    places = {room: complex(*at) for room, at in networkx.kamada_kawai_layout(joined, pos=untangled).items()}
    turn = _unit(places[goal] - places[ENTRY]).conjugate()
    turned = [places[room] * turn for room in rooms]
    side = max(1.0, (len(rooms) / 8) ** 0.5)
    width, height = round(500 * side), round((260 if len(rooms) < 4 else 400) * side)
    xs, ys = _spread([at.real for at in turned], width), _spread([at.imag for at in turned], height)
    return dict(zip(rooms, map(complex, xs, ys, strict=True), strict=True)), (width, height)


def _spread(values: list[float], size: int, margin: int = 66) -> list[float]:
    low, high = min(values), max(values)
    span = max(high - low, 0.8)  # A nearly straight row of rooms stays straight.
    return [size / 2 + (value - (low + high) / 2) / span * (size - 2 * margin) for value in values]


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def _arc(room: int, door: int, source: complex, target: complex, bow: int, wordy: bool = False) -> Arc:
    """A door bows to its own left, which keeps it clear of the door that comes back."""
    left = -1j * _unit(target - source)
    bend = (source + target) / 2 + left * bow
    start, arriving = source + _unit(bend - source) * RADIUS, _unit(target - bend)
    tip = target - arriving * (RADIUS + 2)
    end = tip - arriving * 9
    along = 0.5 if wordy or bow > 40 else 0.33
    label = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
    if wordy:  # A long label goes beside its arrow.
        label += complex(24 * left.real, 11 * left.imag)
    line = f"M{_xy(start)}Q{_xy(bend)} {_xy(end)}"
    head = f"M{_xy(tip)}L{_xy(end + 4.5j * arriving)} {_xy(end - 4.5j * arriving)}Z"
    return Arc(room, door, line, head, round(label.real, 1), round(label.imag, 1), str(door), "", 1.5, "")


def _described(arc: Arc, link: Link, with_probability: bool) -> Arc:
    leads = "was never seen open" if link.to is None else f"leads to room {link.to}"
    arc = arc._replace(about=f"Door {link.door} of room {link.room} {leads}")
    if link.probability is None:
        return arc
    arc = arc._replace(about=f"{arc.about}, and is open in {link.probability:.0%} of instances")
    if arc.style:  # In an instance, chance has had its say.
        return arc
    label = f"{arc.label}: {link.probability:.0%}" if with_probability else arc.label
    return arc._replace(label=label, width=round(0.6 + 2.6 * link.probability, 2))


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
