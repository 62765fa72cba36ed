"""The three regimes: what a learner is shown in training and in testing, room by room."""

from typing import Literal, NamedTuple

from engine.metamaze.maze import ENTRY, Maze

Regime = Literal["plain", "context", "modular"]
REGIMES: dict[Regime, str] = {"plain": "Plain", "context": "Context", "modular": "Modular context"}

# The first room of any whole trial has mark 0: the entry of a plain maze, or else the start room.
START_MARK, ENTRY_MARK, EXIT_MARK, GOAL_MARK = 0, 1, 2, 3
INNER_MARKS = 5  # Any other room has its number plus this.


class Step(NamedTuple):
    """What a learner senses in one room, and the door that the teacher then tries.

    `door` is None where nothing is asked: in a trial's last room, and where the trial moves on by itself.
    `room` is for pages only, and is None for the start and goal rooms that context trials add.
    """

    mark: int
    doors: tuple[int, ...]
    goal: bool
    door: int | None
    room: int | None


class Trial(NamedTuple):
    """One walk. A modular door trial has no `path`, and a trial with no start room no `context_door`."""

    steps: tuple[Step, ...]
    path: int | None
    context_door: int | None


class Workload(NamedTuple):
    """How much a task asks of a learner: its training trials, and the steps of them all."""

    rooms: int
    doors: int
    trials: int
    steps: int


class Task(NamedTuple):
    """One maze under one regime. A test trial is passed by choosing the teacher's door at every step.

    In a test trial only the last step has no door. Trials are ordered by path, then by context door.
    """

    regime: Regime
    rooms: int
    doors: int
    training: tuple[Trial, ...]
    testing: tuple[Trial, ...]

    @property
    def marks(self) -> int:
        """Every mark is below this."""
        return self.rooms + INNER_MARKS

    @property
    def workload(self) -> Workload:
        steps = sum(len(trial.steps) - 1 for trial in self.training)
        return Workload(self.rooms, self.doors, len(self.training), steps)


def plain_mark(room: int, goal: int) -> int:
    return START_MARK if room == ENTRY else GOAL_MARK if room == goal else room + INNER_MARKS


def room_steps(maze: Maze, regime: Regime) -> list[Step]:
    """What is sensed in each of the maze's rooms."""
    steps = [
        Step(plain_mark(room, maze.goal), bits, room == maze.goal, None, room)
        for room, bits in enumerate(maze.door_bits())
    ]
    if regime != "plain":
        steps[ENTRY] = steps[ENTRY]._replace(mark=ENTRY_MARK)
        steps[maze.goal] = Step(EXIT_MARK, (1,) * maze.doors, False, None, maze.goal)
    return steps


def start_step(doors: int, door: int) -> Step:
    return Step(START_MARK, tuple(int(other == door) for other in range(doors)), False, door, None)


def goal_step(doors: int) -> Step:
    return Step(GOAL_MARK, (0,) * doors, True, None, None)


def make_task(maze: Maze, regime: Regime, entry_in_door_trials: bool = False) -> Task:
    """The trials of a regime.

    plain     entry ... goal
    context   start, entry ... exit, goal: the exit's right door is the one that the start showed
    modular   tested like context, but trained on maze trials (entry ... exit) and on door trials
              (start, exit, goal; or start, entry, exit, goal, with no response in the entry)
    """
    rooms, doors = room_steps(maze, regime), range(maze.doors)

    def inside(room: int, door: int | None) -> Step:
        return rooms[room]._replace(door=door)

    def in_context(door: int, middle: tuple[Step, ...], path: int | None) -> Trial:
        start, goal = start_step(maze.doors, door), goal_step(maze.doors)
        return Trial((start, *middle, inside(maze.goal, door), goal), path, door)

    walks = tuple(
        Trial(tuple(map(inside, path.rooms, (*path.doors, None), strict=True)), number, None)
        for number, path in enumerate(maze.paths)
    )
    if regime == "plain":
        return Task(regime, maze.rooms, maze.doors, walks, walks)
    whole = tuple(in_context(door, walk.steps[:-1], walk.path) for walk in walks for door in doors)
    if regime == "context":
        return Task(regime, maze.rooms, maze.doors, whole, whole)
    entry = (inside(ENTRY, None),) if entry_in_door_trials else ()
    door_trials = tuple(in_context(door, entry, None) for door in doors)
    return Task(regime, maze.rooms, maze.doors, walks + door_trials, whole)
