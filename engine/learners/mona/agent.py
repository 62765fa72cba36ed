"""Mona as an Agent. Between steps she keeps only her last response, and how far each mediator has got."""

import numpy as np

from engine.gp.language import Integers
from engine.learners.agent import LearnerAgent
from engine.learners.mona.cycle import respond_to_each
from engine.learners.mona.network import Network
from engine.learners.mona.neurons import NONE
from engine.playing.agent import Cell, Memory
from engine.playing.draws import Draws
from engine.playing.world import Bytes, World

WORK_OF_A_SLOT = 3000


def mona_agent(network: Network, world: World) -> LearnerAgent:
    """A cell counts the steps since its mediator's cause fired, and is 0 while it waits for that cause.

    A bridge within another also keeps the steps that its cause took. The motor that fires is her own choice.
    """
    net = network.net._replace(history=np.zeros(4, np.int64))
    live = np.flatnonzero(net.mediators["length"])
    is_bridge, moves = net.mediators["level"][live] > 0, net.mediators["length"][live] // 2
    inner = np.intersect1d(live[is_bridge], net.events[live[is_bridge], :2])
    longest = np.where(is_bridge, net.rules.time_out, moves)
    cells = [
        Cell("last door, plus one", 0, len(world.actions)),
        *(
            Cell(f"{'bridge' if bridges else 'mediator'} {slot}", 0, int(most))
            for slot, bridges, most in zip(live, is_bridge, longest, strict=True)
        ),
        *(Cell(f"cause of bridge {slot}", 0, world.step_count) for slot in inner),
    ]

    def step(seen: Bytes, memory: Memory, draws: Draws) -> tuple[Integers, Memory]:
        last, since, took = np.split(memory.astype(np.int64), [1, 1 + len(live)], axis=1)
        since = since.clip(0, longest)  # The kernel trusts positions.
        runs = position, opened, began = np.zeros((3, len(seen), len(net.mediators)), np.int64)
        position[:, live] = np.where(is_bridge, since > 0, np.maximum(2 * since - 1, 0))
        opened[:, live] = began[:, live] = 1 - since
        began[:, inner] -= took
        receptors = [network.receptors.get((mark, False, *doors), NONE) for mark, *doors in seen.tolist()]
        motors = np.where(last[:, 0] > 0, net.first_motor + last[:, 0] - 1, NONE)
        seeds = (draws.uniform() * 2**17).astype(np.int64) if net.rules.sampled else np.zeros_like(motors)
        respond_to_each(net, np.array(receptors), motors, seeds, runs)
        doors, is_open = motors - net.first_motor, position > 0
        kept = doors + 1, ((2 - opened) * is_open)[:, live], ((opened - began) * is_open)[:, inner]
        return doors, np.column_stack(kept)

    work = WORK_OF_A_SLOT * len(net.mediators)
    return LearnerAgent(world, step, cells, np.zeros(len(cells), np.int64), work, net.rules.sampled)
