"""The instances of a maze that its learners were not taught, as a world that they walk alone."""

import numpy as np
from pydantic import SkipValidation

from engine.metamaze.maze import Maze
from engine.metamaze.regimes import Regime
from engine.metamaze.solving import Flags, solvable_draws
from engine.metamaze.world import Instances, Metamaze
from engine.playing.world import make_keys

DRAWS_AT_ONCE, MOST_DRAWS = 1000, 20_000


class UnseenMaze(Metamaze):
    """An instance is unseen if the goal can be reached in it, but by none of the taught paths as taught.

    Where a taught path meets the same open and shut doors, the learner would see nothing new.
    """

    taught: SkipValidation[Maze]

    @classmethod
    def of(cls, maze: Maze, regime: Regime) -> UnseenMaze:
        walked = "plain" if regime == "plain" else "context"
        return cls.model_validate(
            {"rooms": maze.rooms, "doors": maze.doors, "regime": walked, "taught": maze}
        )

    @property
    def maze(self) -> Maze:
        return self.taught

    def sample(self, count: int, seed: int, draw_seed: int = 0) -> Instances:
        """Fewer than `count`, or none, where they are rare. The start room's doors take turns."""
        random, found = np.random.default_rng(seed), np.zeros((0, len(self.maze.links)), bool)
        for _ in range(MOST_DRAWS // DRAWS_AT_ONCE):
            drawn = solvable_draws(self.maze, DRAWS_AT_ONCE, random)
            found = np.vstack([found, drawn[~fits_a_path(self.maze, drawn)]])[:count]
            if len(found) == count:
                break
        doors = (np.arange(len(found)) % self.doors).astype(np.uint8)
        return Instances(self, found, doors, make_keys(len(found), seed, draw_seed))


def has_chances(maze: Maze) -> bool:
    """Whether new instances of it can be drawn. Portegys' own files hold paths only."""
    return maze.has_probabilities and all(link.to is not None for link in maze.links)


def fits_a_path(maze: Maze, is_open: Flags) -> Flags:
    """For each instance: whether some taught path finds every door that it tries as it did when taught."""
    places = {(link.room, link.door): place for place, link in enumerate(maze.links)}
    fits = np.zeros(len(is_open), bool)
    for path in maze.paths:
        found = {places[room, door]: to != room for room, door, to in path.moves()}
        fits |= (is_open[:, list(found)] == list(found.values())).all(axis=1)
    return fits
