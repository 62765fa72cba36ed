"""A slow, obvious Tartarus, to hold the lanes against."""

from typing import NamedTuple

from tests.engine.gp.reference import Interpreter, mix, noise

NORTH_TO_WEST = [(-1, 0), (0, 1), (1, 0), (0, -1)]
SIGHT = [(1, -1), (1, 0), (1, 1), (0, -1), (0, 1), (-1, -1), (-1, 0), (-1, 1)]


class Board:
    def __init__(self, size, start):
        square, self.heading, *boxes = map(int, start)
        self.size, self.at, self.boxes = size, divmod(square, size), [divmod(box, size) for box in boxes]

    def place(self, ahead, right=0):
        a, r = NORTH_TO_WEST[self.heading], NORTH_TO_WEST[(self.heading + 1) % 4]
        return self.at[0] + ahead * a[0] + right * r[0], self.at[1] + ahead * a[1] + right * r[1]

    def look(self, ahead, right=0):
        place = self.place(ahead, right)
        return 2 if min(place) < 0 or max(place) >= self.size else int(place in self.boxes)

    def sense(self):
        return [self.look(*where) for where in SIGHT]

    def act(self, action):
        if action:
            self.heading = (self.heading + (-1 if action == 1 else 1)) % 4
            return
        if self.look(1) == 1 and self.look(2) == 0:
            self.boxes[self.boxes.index(self.place(1))] = self.place(2)
        if self.look(1) == 0:
            self.at = self.place(1)

    def points(self):
        return sum(line in (0, self.size - 1) for box in self.boxes for line in box)

    def as_start(self):
        square, *boxes = (row * self.size + column for row, column in (self.at, *self.boxes))
        return [square, self.heading, *boxes]


class Step(NamedTuple):
    board: list
    sensors: list
    memory: list
    output: int
    action: int
    read: set
    written: set
    ran: set


def play(program, world, start, damage=None, seed=0):
    """The final board, and the steps that led to it."""
    board = Board(world.board_size, start)
    key = mix(mix(seed) + 4 * int(start[0]) + int(start[1]) + sum(mix(int(box) + 1) for box in start[2:]))
    agent = Interpreter(program, key, damage.number if damage and damage.part == "cell" else None)
    steps = []
    for number in range(world.step_count):
        sensors = board.sense()
        if damage:
            values, limit = (agent.memory, program.memory_size) if damage.part == "cell" else (sensors, 3)
            values[damage.number] = noise(key, number, 2**30, limit) if damage.harm == "noise" else 0
        output = agent.step(number, sensors)
        action = 3 * output // program.memory_size
        did = agent.read, agent.written, agent.ran
        steps.append(Step(board.as_start(), sensors, list(agent.memory), output, action, *did))
        board.act(action)
    return board, steps


def play_controller(file, world, start):
    """The final board and the state after each step, for a controller as its JSON gives it."""
    board, state, states = Board(world.board_size, start), file["start"], []
    for _ in range(world.step_count):
        action, state = file["states"][state]["".join(map(str, board.sense()))]
        board.act(["forward", "left", "right"].index(action))
        states.append(state)
    return board, states
