"""What happens at each step of a game, as logged by the kernel that scores it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.instructions import CELL_ROWS, NODE_NOTES, READ_NOTES, WRITE_NOTES
from engine.gp.language import Population, Program
from engine.tartarus.agents import ACTIONS, SENSORS, actions_by_output
from engine.tartarus.files import Agent
from engine.tartarus.playing import NARROW, NOISE_SEED, Boards, Damage, make_translator
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import Starts
from engine.tartarus.world import (
    AHEAD_ROW,
    BOX_ROWS,
    OUTPUT_ROW,
    SQUARE_ROW,
    VIEW_ROWS,
    from_lanes,
    headings_from_lanes,
)

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]


class Activity(NamedTuple):
    """What a program did in each step."""

    read: Flags  # (starts, steps, M): the cells that a Read looked at.
    written: Flags  # (starts, steps, M): the cells that a Write named. It returns their old values too.
    ran: Flags  # (starts, steps, nodes): in prefix order, through main and on through the ADF.


class Trace(NamedTuple):
    """Games on some starts. Board t is the one before step t, so there is one more board than steps."""

    squares: Bytes  # (starts, steps + 1): the agent's.
    headings: Bytes  # (starts, steps + 1)
    boxes: Bytes  # (starts, steps + 1, boxes): each box keeps its place in the list.
    sensors: Bytes  # (starts, steps, 8): as the program got them, damage included.
    memory: Bytes  # (starts, steps, M): after the step. A controller's one cell is its state.
    outputs: Bytes  # (starts, steps)
    actions: Bytes  # (starts, steps): an index of ACTIONS.
    points: Bytes  # (starts,)
    activity: Activity | None


def trace(
    agent: Agent,
    world: WorldSettings,
    starts: Starts,
    damage: Damage | None = None,
    seed: int = NOISE_SEED,
    activity: bool = True,
) -> Trace:
    """Play and log each start. Activity takes a byte for each node and step: leave it out for many starts."""
    boards = Boards(world, starts, seed, NARROW)
    cells = np.arange(agent.memory_size if isinstance(agent, Program) else 1)
    groups = [
        np.array([SQUARE_ROW, AHEAD_ROW, OUTPUT_ROW]),
        BOX_ROWS + np.arange(boards.box_count),
        VIEW_ROWS + np.arange(len(SENSORS)),
        CELL_ROWS + cells,
    ]
    if isinstance(agent, Program):
        if activity:
            groups += [READ_NOTES + cells, WRITE_NOTES + cells, NODE_NOTES + np.arange(agent.size)]
        (code,) = make_translator(agent.memory_size, damage, traced=True).translate(Population.of([agent]))
        points, log = boards.play(code, agent.memory_size, damage, np.concatenate(groups))
        actions = actions_by_output(agent.memory_size)
    else:
        points, log = boards.play_controller(agent, damage, np.concatenate(groups))
        actions = np.arange(len(ACTIONS))
    body, boxes, sensors, memory, *notes = np.split(
        log, np.cumsum([len(each) for each in groups[:-1]]), axis=2
    )
    outputs = body[:, :-1, 2]
    return Trace(
        squares=from_lanes(body[..., 0], world.board_size),
        headings=headings_from_lanes(body[..., 1]),
        boxes=from_lanes(boxes, world.board_size),
        sensors=sensors[:, :-1],
        memory=memory[:, :-1],
        outputs=outputs,
        actions=actions.astype(np.uint8)[outputs],
        points=points[0],
        activity=Activity(*(each[:, :-1] != 0 for each in notes)) if notes else None,
    )
