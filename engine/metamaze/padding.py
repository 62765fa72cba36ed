"""Padded lessons: modular training with filler rooms, which gives practice in waiting and in late starts."""

from random import Random

from engine.metamaze.maze import ENTRY, Maze
from engine.metamaze.regimes import Step, Task, Trial, Workload, room_steps, start_step
from engine.settings import Settings, setting


class PaddingSettings(Settings):
    """Padded lessons"""

    rooms: int = setting(
        0,
        "Filler rooms",
        "Modular training gets up to this many inside each door trial and before each maze trial. 0 is none.",
        ge=0,
        le=100,
    )
    copies: int = setting(
        32, "Padded copies", "Of each training trial, each with filler rooms of its own.", ge=1, le=100
    )

    def workload(self, bare: Workload) -> Workload:
        """Of padded lessons, on average."""
        if not self.rooms:
            return bare
        steps = self.copies * (bare.steps + bare.trials * self.rooms // 2)
        return bare._replace(trials=self.copies * bare.trials, steps=steps)


def padded(task: Task, maze: Maze, padding: PaddingSettings, seed: int) -> Task:
    """Nothing is asked in a filler room, so no trial asks for both a path and the exit's door.

    A door trial waits in rooms of the teacher's paths. A maze trial follows inner rooms and start rooms.
    """
    if task.regime != "modular" or not padding.rooms:
        return task
    rooms, draw = room_steps(maze, task.regime), Random(seed).random
    on_paths = [rooms[room] for path in maze.paths for room in path.rooms[:-1]]
    before = [step for step in rooms if step.room not in (ENTRY, maze.goal)]
    before += [start_step(maze.doors, door)._replace(door=None) for door in range(maze.doors)]

    def fillers(among: list[Step]) -> list[Step]:
        return [among[int(draw() * len(among))] for _ in range(int(draw() * (padding.rooms + 1)))]

    def pad(trial: Trial) -> Trial:
        if trial.path is None:
            return trial._replace(steps=(*trial.steps[:-2], *fillers(on_paths), *trial.steps[-2:]))
        return trial._replace(steps=(*fillers(before), *trial.steps))

    return task._replace(training=tuple(pad(trial) for trial in task.training for _ in range(padding.copies)))
