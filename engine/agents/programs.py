"""Programs in Teller's language as agents: one alone, or a whole population in a lineup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.agents.world_settings import write_settings
from engine.errors import InputError
from engine.gp.drafting import NO_CELL
from engine.gp.evaluator import run
from engine.gp.instructions import NODE_NOTES, READ_NOTES, WRITE_NOTES, Record, Records
from engine.gp.language import (
    ARITY,
    FIRST_INPUT,
    MAX_INPUTS,
    RANDOM,
    Integers,
    Population,
    Program,
    Vocabulary,
)
from engine.gp.simplifying import simplify
from engine.gp.text import LINE_END, symbol_names, unparse, with_world
from engine.gp.translation import Translation, Translator
from engine.kernels.lanes import Lanes, Rows, load, minimum
from engine.playing.agent import Agent, Cell, Damage, Memory
from engine.playing.draws import Draws
from engine.playing.lineup import Lineup
from engine.playing.rollout import Trace
from engine.playing.world import Bytes, World

MOST_NODE_STEPS = 1_000_000  # Beyond it, a replay does not mark the nodes that ran.


class Evaluator(NamedTuple):
    """The mind of translated programs. Outputs repeat by `period`, of which each action has a stretch."""

    code: Records
    memory_size: int
    period: int
    wraps: int  # How many periods an output can be past the first.
    lasts: Integers  # The last output of each action but the last.

    def think(self, listing: Record, rows: Rows, lanes: Bytes, step: int) -> Lanes:
        run(self.code, listing.start, listing.end, rows, self.memory_size, step)
        output = load(rows, listing.output)
        for _ in range(self.wraps):
            output = minimum(output, output - self.period)  # Below zero wraps round to a large number.
        action = output & 0
        for place in range(len(self.lasts)):
            action = action - (output > load(rows, self.lasts[place]))  # A mask is -1 where it holds.
        return action

    def ready(self) -> Evaluator:
        return self

    def check(self) -> None:
        """A program has an answer to everything."""


class Assembler:
    """Makes lineups of programs for one world and memory size. Traced code is as `Translator` says."""

    def __init__(
        self, world: World, memory_size: int, traced: bool = False, damaged_cell: int = NO_CELL
    ) -> None:
        check_fit(world, memory_size)
        self.views, self.meanings = world.views(), world.meanings(memory_size)
        self.translator = Translator(
            world.interface, memory_size, self.meanings.tolist(), traced, damaged_cell
        )
        rises = np.diff(self.meanings, append=-1)
        period = int(np.flatnonzero(rises < 0)[0]) + 1
        self._reading = memory_size, period, (memory_size - 1) // period, np.flatnonzero(rises[:period] > 0)

    def lineups(self, population: Population, share: bool = True) -> Iterator[Lineup]:
        """As many programs at a time as fit. Each lineup overwrites the code of the one before."""
        return map(self._lineup, self.translator.translate(population, share))

    def lineup(self, program: Program) -> Lineup:
        """With a copy of its code."""
        ((code, listings),) = self.translator.translate(Population.of([program]))
        return self._lineup(Translation(code[: listings["end"][0]].copy(), listings))

    def _lineup(self, translation: Translation) -> Lineup:
        (code, listings), cells = translation, len(self.meanings)
        work = (listings["end"] - listings["start"]) * (4 + cells)
        return Lineup(Evaluator(code, *self._reading), listings, self.meanings, cells, work)


def least_memory(world: World) -> int:
    return max(len(world.actions), *(sense.limit for sense in world.senses))


def check_fit(world: World, memory_size: int) -> None:
    if len(world.senses) > MAX_INPUTS:
        raise InputError(
            f"A program has at most {MAX_INPUTS} senses, and {world.name} has {len(world.senses)}."
        )
    if memory_size < (needed := least_memory(world)):
        raise InputError(
            f"Values are below M, so in {world.name} M must be {needed} or more, not {memory_size}."
        )


@dataclass(frozen=True)
class ProgramAgent(Agent):
    """Its memory is its M cells."""

    program: Program
    world: World
    noun, size_unit, suffix = "program", "node", "lisp"

    def __post_init__(self) -> None:
        check_fit(self.world, self.program.memory_size)

    def begin(self, count: int) -> Memory:
        return self._traced.begin(count)

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        return self._traced.act(*self.checked(seen, memory), draws)

    @cached_property
    def cells(self) -> Sequence[Cell]:
        return [
            Cell(f"cell {cell}", 0, self.program.memory_size - 1) for cell in range(self.program.memory_size)
        ]

    @property
    def kind(self) -> str:
        return Vocabulary.used_by(self.program).name

    @property
    def size(self) -> int:
        return self.program.size

    @property
    def step_work(self) -> int:
        return self.program.expanded_size

    @property
    def is_deterministic(self) -> bool:
        return not self.program.uses(RANDOM)

    @property
    def uses_memory(self) -> bool:
        return bool(self.lineup.listings["remembered"][0])

    @cached_property
    def lineup(self) -> Lineup:
        return self.actor(None, is_logged=False)

    @cached_property
    def _traced(self) -> Lineup:
        return self.actor(None, is_logged=True)

    def actor(self, damage: Damage | None, is_logged: bool) -> Lineup:
        """A damaged cell also ignores writes."""
        cell = damage.number if damage and damage.part == "cell" else NO_CELL
        return Assembler(self.world, self.program.memory_size, is_logged, cell).lineup(self.program)

    def ignores(self, damage: Damage) -> bool:
        if damage.part == "sensor":
            return not self.program.uses(FIRST_INPUT + damage.number)
        damaged = self.actor(damage, is_logged=False)
        is_read = int(damaged.listings["remembered"][0]) >> damage.number & 1
        ours, theirs = (
            (each.mind.code.tobytes(), each.listings.tobytes()) for each in (self.lineup, damaged)
        )
        return ours == theirs and not is_read

    def notes(self, trace: Trace, damage: Damage | None) -> Mapping[str, list[Any]]:
        """Its output, the cells that it read and wrote, and the nodes that ran: each step is played again."""
        lineup, steps, cells = self.actor(damage, is_logged=True), trace.lengths[0], len(self.cells)
        seen, after = trace.seen[0, :steps], trace.memory[0, :steps]
        before, keys = np.vstack([self.begin(1), after[:-1]]), np.repeat(trace.keys[:1].T, steps, axis=1)
        if damage and damage.part == "cell":
            before[:, damage.number] = after[:, damage.number]
        nodes = self.size if self.size * steps <= MOST_NODE_STEPS else 0
        rows = {"read": (READ_NOTES, cells), "written": (WRITE_NOTES, cells), "ran": (NODE_NOTES, nodes)}
        wanted = np.concatenate(
            [lineup.listings["output"], *(first + np.arange(n) for first, n in rows.values())]
        )
        # Without draws the steps are alike, and take a lane each.
        stretches = [slice(0, steps)] if self.is_deterministic else [slice(at, at + 1) for at in range(steps)]
        played = [
            lineup.one_step(seen[at], before[at], Draws(keys[:, at], at.start), wanted)[0] for at in stretches
        ]
        outputs, *marks = np.split(np.hstack(played), [1, 1 + cells, 1 + 2 * cells])
        notes = {
            name: [step.nonzero()[0].tolist() for step in each.T]
            for name, each in zip(rows, marks, strict=True)
        }
        return notes | {"outputs": outputs[0].tolist()}

    @property
    def tree(self) -> Mapping[str, list[Any]]:
        names, nodes = symbol_names(self.world.interface), self.program.main + self.program.adf
        return {"labels": [names[symbol] for symbol in nodes], "arities": ARITY[list(nodes)].tolist()}

    def simplified(self) -> ProgramAgent:
        translator = Assembler(self.world, self.program.memory_size).translator
        return ProgramAgent(simplify(self.program, translator), self.world)

    def as_founder(self) -> Program:
        return self.program

    @property
    def text(self) -> str:
        return self._in_its_world(unparse(self.program, self.world.interface))

    @property
    def stored(self) -> str:
        heading = "" if self.world.is_default else f"(world {self.world.name}) "
        return heading + unparse(self.program, self.world.interface, indent=False)

    def stored_as_written(self, text: str) -> str:
        """With a final line end, which tells it from the single line of `stored`."""
        return self._in_its_world(LINE_END.sub("\n", text.removeprefix("\ufeff")).removesuffix("\n") + "\n")

    def _in_its_world(self, text: str) -> str:
        if self.world.is_default:
            return text
        return with_world(text, f"{self.world.name} {write_settings(self.world)}".rstrip())
