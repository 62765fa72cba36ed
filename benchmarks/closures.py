"""The DEAP baseline, in the manner of its artificial ant example: a tree compiles to nested closures."""

from collections.abc import Callable
from functools import partial

import numpy as np
from deap import gp
from numpy.typing import NDArray

from engine.gp import language
from engine.gp.language import Population
from engine.tartarus.agents import BOX, CLEAR, SENSORS, WALL
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import Layouts

Routine = Callable[[], int]
STRIDE = 16
STEPS = (-STRIDE, 1, STRIDE, -1)


class Simulator:
    """An agent without Random, and its board."""

    def __init__(self, world: WorldSettings, memory_size: int) -> None:
        self.size, self.steps, self.memory_size = world.board_size, world.step_count, memory_size
        self.squares = [
            (row + 1) * STRIDE + column + 1 for row in range(self.size) for column in range(self.size)
        ]
        self.empty = [CLEAR if square in self.squares else WALL for square in range(STRIDE**2)]
        self.memory, self.sensors, self.parameters = [0] * memory_size, [0] * len(SENSORS), [0, 0]
        self.adf: Routine = int
        self.primitives = gp.PrimitiveSet("MAIN", 0)
        for symbol, function in self._functions().items():
            self.primitives.addPrimitive(function, int(language.ARITY[symbol]), name=f"s{symbol}")
        for symbol, terminal in self._terminals().items():
            self.primitives.addTerminal(terminal, name=f"s{symbol}")

    def _functions(self) -> dict[int, Callable[..., Routine]]:
        memory, top = self.memory, self.memory_size - 1

        def write(x: Routine, y: Routine) -> int:
            value, cell = x(), y()
            old, memory[cell] = memory[cell], value
            return old

        def call(x: Routine, y: Routine) -> int:
            self.parameters[:] = x(), y()
            return self.adf()

        return {
            language.NOT: lambda x: lambda: 0 if x() else 1,
            language.READ: lambda x: lambda: memory[x()],
            language.OR: lambda x, y: lambda: max(x(), y()),
            language.LESS: lambda x, y: lambda: 1 if x() < y() else 0,
            language.EQ: lambda x, y: lambda: 1 if x() == y() else 0,
            language.ADD: lambda x, y: lambda: min(x() + y(), top),
            language.SUB: lambda x, y: lambda: max(x() - y(), 0),
            language.WRITE: lambda x, y: partial(write, x, y),
            language.ADF: lambda x, y: partial(call, x, y),
            language.IF: lambda x, y, z: lambda: y() if x() else z(),
        }

    def _terminals(self) -> dict[int, Routine]:
        banks = {
            0: list(range(self.memory_size)),
            language.FIRST_INPUT: self.sensors,
            language.PARAMETER1: self.parameters,
        }
        return {
            first + index: lambda bank=bank, index=index: bank[index]
            for first, bank in banks.items()
            for index in range(len(bank))
        }

    def _compile(self, tree: bytes) -> Routine:
        nodes = gp.PrimitiveTree(self.primitives.mapping[f"s{symbol}"] for symbol in tree)
        return gp.compile(nodes, self.primitives)

    def score(self, population: Population, starts: Layouts) -> NDArray[np.uint8]:
        points = []
        for program in map(population.program, range(len(population.sizes))):
            main = self._compile(program.main)
            self.adf = self._compile(program.adf) if program.adf else int
            points.append([self._play(main, *start) for start in starts.tolist()])
        return np.array(points, np.uint8)

    def _play(self, main: Routine, square: int, heading: int, *boxes: int) -> int:
        grid, at, sensors = self.empty.copy(), self.squares[square], self.sensors
        for box in boxes:
            grid[self.squares[box]] = BOX
        self.memory[:] = [0] * self.memory_size
        for _ in range(self.steps):
            ahead, right = STEPS[heading], STEPS[(heading + 1) % 4]
            front, back = at + ahead, at - ahead
            sensors[:3] = grid[front - right], grid[front], grid[front + right]
            sensors[3:] = (
                grid[at - right],
                grid[at + right],
                grid[back - right],
                grid[back],
                grid[back + right],
            )
            if action := 3 * main() // self.memory_size:
                heading = (heading + (3 if action == 1 else 1)) % 4
                continue
            if grid[front] == BOX and grid[front + ahead] == CLEAR:
                grid[front], grid[front + ahead] = CLEAR, BOX
            if grid[front] == CLEAR:
                at = front
        places = (divmod(square, STRIDE) for square in self.squares if grid[square] == BOX)
        return sum(line in (1, self.size) for place in places for line in place)
