"""Where a maze's rooms and doors go in a picture. Points are complex numbers, which makes turning simple."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import networkx

from engine.metamaze.maze import ENTRY, Link, Maze, Path

RADIUS = 17
MOST_WITH_PROBABILITIES = 24  # More labels than this would cover the drawing; the table has them all.
START, GOAL = -1, -2  # The rooms that a context trial adds.


class Node(NamedTuple):
    room: int
    x: float
    y: float
    text: str
    role: str  # "entry", "goal", "exit", "start" or blank.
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
    width: int
    height: int
    nodes: list[Node]
    arcs: list[Arc]
    left_out: int  # Rooms that no known door joins to the entry.


def door_states(maze: Maze, path: Path | None) -> dict[tuple[int, int], bool]:
    """Whether each (room, door) is open in the path's instance, as far as that is known."""
    if path is None:
        return {}
    if path.open is None:
        return {(room, door): to != room for room, door, to in path.moves()}
    return {(link.room, link.door): is_open for link, is_open in zip(maze.links, path.open, strict=True)}


def draw(maze: Maze, path: Path | None = None, context_door: int | None = None) -> Drawing:
    """The metamaze, or one instance with the teacher's path; with a context door, the whole trial."""
    places = dict(_layout(maze))
    shown = len(places)
    width, height = _canvas(shown)
    tried = {(room, door) for each in maze.paths for room, door, _ in each.moves()}
    links = [
        link
        for link in maze.links
        if link.room in places and (link.to in places or (link.room, link.door) in tried)
    ]
    states, walked = door_states(maze, path), {move[:2] for move in path.moves()} if path else set()
    roles = {ENTRY: "entry", maze.goal: "goal"}
    ends: list[tuple[int, int, int]] = []
    if context_door is not None:
        places = {room: place + 70j for room, place in places.items()}
        height += 140
        places |= {START: complex(places[ENTRY].real, 45), GOAL: complex(places[maze.goal].real, height - 45)}
        roles |= {maze.goal: "exit", START: "start", GOAL: "goal"}
        links = [link for link in links if link.room != maze.goal]
        ends = [(START, context_door, ENTRY), (maze.goal, context_door, GOAL)]

    arcs, parallel = [], Counter[tuple[int, int | None]]()
    centre = complex(width, height) / 2
    for link in links:
        door, source = (link.room, link.door), places[link.room]
        rank = parallel[link.room, link.to]
        parallel[link.room, link.to] += 1
        style = {True: "open", False: "shut", None: ""}[states.get(door)]
        style += " walked" if door in walked else " aside" * (path is not None)
        target = places[link.to] if link.to in places else _beyond(source, centre, rank)
        arc = _arc(*door, source, target, rank if link.to in places else 0)
        arcs.append(_described(arc, link, style, path is None and len(links) <= MOST_WITH_PROBABILITIES))
    arcs += [
        _arc(room, door, places[room], places[to], 0)._replace(style="walked") for room, door, to in ends
    ]
    nodes = [
        Node(
            room,
            round(at.real, 1),
            round(at.imag, 1),
            {START: "S", GOAL: "G"}.get(room, str(room)),
            roles.get(room, ""),
            path is None or room < 0 or room in path.rooms,
        )
        for room, at in places.items()
    ]
    arcs.sort(key=lambda arc: "walked" in arc.style)
    return Drawing(width, height, nodes, arcs, maze.rooms - shown)


def _canvas(rooms: int) -> tuple[int, int]:
    side = max(1.0, (rooms / 9) ** 0.5)
    return round(480 * side), round((280 if rooms < 7 else 380) * side)


@lru_cache(maxsize=64)
def _layout(maze: Maze) -> Sequence[tuple[int, complex]]:
    """The rooms joined to the entry, turned so that the goal lies to its right, and stretched to fit."""
    graph = networkx.Graph((link.room, link.to) for link in maze.links if link.to is not None)
    rooms = sorted(networkx.node_connected_component(graph, ENTRY))
    joined: networkx.Graph[int] = networkx.empty_graph(rooms)
    joined.add_edges_from(graph.edges(rooms))
    places = {room: complex(*at) for room, at in networkx.kamada_kawai_layout(joined).items()}
    turn = (places[maze.goal] - places[ENTRY]).conjugate() or 1
    turned = [places[room] * turn / abs(turn) for room in rooms]
    width, height = _canvas(len(rooms))
    xs, ys = _spread([at.real for at in turned], width), _spread([at.imag for at in turned], height)
    return list(zip(rooms, map(complex, xs, ys), strict=True))


def _spread(values: list[float], size: int, margin: int = 52) -> list[float]:
    low, high = min(values), max(values)
    span = max(high - low, 0.8)  # A nearly straight row of rooms stays straight.
    return [size / 2 + (value - (low + high) / 2) / span * (size - 2 * margin) for value in values]


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def _beyond(source: complex, centre: complex, rank: int) -> complex:
    """For a door that was only ever found shut: a short way outward."""
    return source + _unit(source - centre) * 1j ** (0.6 + 0.55 * rank) * 4.2 * RADIUS


def _arc(room: int, door: int, source: complex, target: complex, rank: int) -> Arc:
    """Each door bends to its own left, and further for each earlier door to the same room."""
    bend = (source + target) / 2 - 1j * _unit(target - source) * (20 + 40 * rank)
    start, arriving = source + _unit(bend - source) * RADIUS, _unit(target - bend)
    tip = target - arriving * (RADIUS + 2)
    end = tip - arriving * 9
    along = 0.3 if rank == 0 else 0.45
    label = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
    line = f"M{_xy(start)}Q{_xy(bend)} {_xy(end)}"
    head = f"M{_xy(tip)}L{_xy(end + 4.5j * arriving)} {_xy(end - 4.5j * arriving)}Z"
    return Arc(room, door, line, head, round(label.real, 1), round(label.imag, 1), str(door), "", 1.5, "")


def _described(arc: Arc, link: Link, style: str, with_probability: bool) -> Arc:
    leads = "was never seen open" if link.to is None else f"leads to room {link.to}"
    arc = arc._replace(about=f"Door {link.door} of room {link.room} {leads}", style=style)
    if link.probability is None:
        return arc._replace(style=f"{style} shut") if link.to is None else arc
    return arc._replace(
        about=f"{arc.about}, and is open in {link.probability:.0%} of instances",
        label=f"{arc.label}: {link.probability:.0%}" if with_probability else arc.label,
        width=arc.width if style else round(0.6 + 2.6 * link.probability, 2),
    )


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
