"""Teller's programs with indexed memory, annealed on Portegys' mazes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.agents.programs import ProgramAgent
from engine.errors import InputError
from engine.gp.language import Program, Vocabulary
from engine.gp.settings import DEFAULT_MEMORY, MAX_MEMORY, MIN_MEMORY
from engine.gp.text import unparse
from engine.learners.learner import Choice, Learner, Score, Trained, ladder
from engine.metamaze.lessons import Lessons
from engine.metamaze.regimes import INNER_MARKS, Task, Workload
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts
from engine.searches.annealing import BATCH, Annealer
from engine.seeds import derive_seed
from engine.settings import Settings, setting
from engine.state import State
from engine.words import listing

BATCHES_A_ROUND = 40


class ProgramSettings(Settings):
    """Evolved program"""

    rounds: int = setting(
        1000,
        "Rounds",
        f"Of {BATCHES_A_ROUND * BATCH} edits each. The search ends once training is mastered.",
        "ours",
        ge=1,
        le=10_000,
    )
    memory_size: int | None = setting(
        None,
        "Memory size M",
        f"Blank is {DEFAULT_MEMORY}, or as many as it takes to hold the number (mark) of every room.",
        "ours",
        ge=MIN_MEMORY,
        le=MAX_MEMORY,
    )
    temperature: float = setting(
        0.03, "Temperature", "The mean loss, in right doors, that an edit is forgiven.", "ours", ge=0, le=100
    )
    node_cost: float = setting(
        0.008, "Cost of a node", "The right doors that an edit must gain for each.", "ours", ge=0.001, le=100
    )
    cells: int = setting(2, "Cells", "Edits name this many cells outright.", "ours", ge=0, le=MAX_MEMORY)


class ProgramLearner(Learner[ProgramSettings]):
    name = "program"
    label = "Program"
    about = (
        "Teller's genetic programming with indexed memory, let into the mazes. It sees what the networks see."
    )
    settings_type = ProgramSettings
    unit = "rounds"
    by_default = False
    measures = {"nodes": "Nodes in the program"}

    @property
    def checkpoints(self) -> Sequence[int]:
        return ladder(self.settings.rounds)

    def cost(self, workload: Workload) -> float:
        self._memory_size(workload.rooms, workload.doors)
        growth = 1 + min(3, 0.006 / self.settings.node_cost)  # Cheap nodes make programs grow.
        return self.settings.rounds * (0.0035 + 6e-6 * workload.steps) * growth

    def _memory_size(self, rooms: int, doors: int) -> int:
        needed = max(rooms + INNER_MARKS, doors)
        size = self.settings.memory_size or min(max(needed, DEFAULT_MEMORY), MAX_MEMORY)
        if size < needed:
            raise InputError(
                f"a program needs M of at least {needed} for {rooms} rooms and {doors} doors, and has {size}"
            )
        return size

    def train(self, task: Task, seed: int) -> Trained:
        given, size = self.settings, self._memory_size(task.rooms, task.doors)
        training = Lessons.of(task, task.training).all_trials()
        annealer = Annealer(training.world, Vocabulary(memory=True), size, given.cells, task.doors)
        best = program = Program(b"\0", b"", size)
        most, curve = -1.0, []
        for first, last in pairwise([0, *self.checkpoints]):
            for number in range(first, last):
                if most == training.asked.sum():
                    break
                schedule = BATCHES_A_ROUND, given.temperature, given.node_cost, derive_seed(seed, number)
                program, points = annealer.improve(program, [training], *schedule)
                if points >= most:
                    best, most = program, points
            curve.append(float(np.mean(_passed(best, task))))
        return Trained({"main": np.frombuffer(best.main, np.uint8), "memory_size": np.array(size)}, curve)

    def test(self, state: State, task: Task, seed: int) -> Score:
        passed = _passed(program := _program(state), task)
        return Score(passed, [1] * len(passed), {"nodes": program.size})

    def replay(self, state: State, task: Task, trial: int, seed: int) -> list[Choice]:
        lessons, program = Lessons.of(task, task.testing), _program(state)
        trace = rollout(ProgramAgent(program, lessons), lessons.all_trials())
        log = np.dstack([trace.actions, trace.memory])
        walk = task.testing[trial]
        alike = [number for number, other in enumerate(task.testing) if other.path == walk.path]
        before_exit = log[alike, len(walk.steps) - 3, 1:] if walk.context_door is not None else log[:1, 0, 1:]
        used = np.flatnonzero(log[trial, : len(walk.steps) - 1, 1:].any(axis=0)).tolist()
        holders, choices = door_holders(before_exit), list[Choice]()
        differing = np.flatnonzero((before_exit != before_exit[0]).any(axis=0)).tolist()
        for step, (door, *memory) in zip(walk.steps[:-1], log[trial].tolist(), strict=False):
            detail = {
                "cells": [(cell, memory[cell], cell in holders) for cell in sorted({*used, *differing})],
                "about": "" if choices else memory_finding(before_exit),
                "text": "" if choices else unparse(program, lessons.interface),
            }
            choices.append(Choice(door, [float(each == door) for each in range(task.doors)], {}, detail))
            if door != step.door:
                break
        return choices

    def agent(self, state: State, task: Task) -> ProgramAgent:
        return ProgramAgent(_program(state), Lessons.of(task, task.testing))


def _program(state: State) -> Program:
    return Program(state["main"].tobytes(), b"", int(state["memory_size"]))


def _passed(program: Program, task: Task) -> list[int]:
    trials = Lessons.of(task, task.testing).all_trials()
    return list(
        (score_starts(ProgramAgent(program, trials.world), trials) == trials.asked).astype(int).tolist()
    )


def door_holders(memories: NDArray[np.uint8]) -> list[int]:
    """The cells that have another value for each first door. `memories` is (doors, cells), at the exit."""
    return [cell for cell, values in enumerate(memories.T.tolist()) if len(set(values)) == len(values) > 1]


def memory_finding(memories: NDArray[np.uint8]) -> str:
    """What memory at the exit tells of the first door, from trials that differ in nothing else."""
    if len(memories) == 1:
        return ""
    alike: dict[bytes, list[str]] = {}
    for door, memory in enumerate(memories):
        alike.setdefault(memory.tobytes(), []).append(str(door))
    if len(alike) == 1:
        return "No cell holds the door: at the exit, its memory is the same whichever door it came in by."
    holders = door_holders(memories)
    if holders:
        opening = f"Cell{'s' if holders[1:] else ''} {listing(list(map(str, holders)))} "
        opening += "each hold the door" if holders[1:] else "holds the door"
    elif confused := [f"doors {listing(doors)}" for doors in alike.values() if len(doors) > 1]:
        opening = (
            f"Its memory holds the door only in part: it is the same after {', and after '.join(confused)}"
        )
    else:
        opening = "No single cell holds the door, but several do together"
    shown = holders or np.flatnonzero((memories != memories[0]).any(axis=0)).tolist()
    values = "; ".join(f"cell {cell} has {', '.join(map(str, memories[:, cell].tolist()))}" for cell in shown)
    doors = ", ".join(map(str, range(len(memories))))
    return f"{opening}. On reaching the exit after doors {doors} in turn, {values}."
