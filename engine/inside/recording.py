"""What is kept of an agent that has no file: its score, and the traces of a few episodes.

A lab plays the recorded actions in its own copy of the world, so it trusts no uploaded scene or reward.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import isclose
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.agents.outside import MOST_CELLS, check_cell_names
from engine.errors import InputError
from engine.inside.survey import Survey
from engine.playing.agent import Agent, Cell, Damage, Memory
from engine.playing.draws import Draws
from engine.playing.rollout import check_damage, rollout
from engine.playing.scoring import TrueScore
from engine.playing.world import Bytes, Starts, World

Choice = Literal["best", "worst", "seed-1", "seed-2", "seed-3"]
CHOICES: Mapping[Choice, str] = {
    "best": "Its best",
    "worst": "Its worst",
    "seed-1": "Seed 1",
    "seed-2": "Seed 2",
    "seed-3": "Seed 3",
}
MOST_DAMAGE = 3
MOST_NUMBERS = 500_000  # Of the senses and memory in all its episodes.
DIGITS = 4  # That are kept of memory.
_Byte = Annotated[int, Field(ge=0, le=255)]
_Value = Annotated[int, Field(ge=-(2**53), le=2**53)] | float


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)


class Episode(_Part):
    """As a Trace has it, for one episode."""

    score: float
    actions: list[_Byte] = Field(min_length=1)
    seen: list[list[_Byte]]
    memory: list[list[_Value]]

    @classmethod
    def played_by(cls, agent: Agent, start: str, damage: Damage | None) -> Self:
        trace = rollout(agent, agent.world.named_start(start), damage)
        memory = [[_short(value) for value in cells] for cells in trace.memory[0].astype(float).tolist()]
        actions, seen = trace.actions[0].tolist(), trace.seen[0].tolist()
        return cls(score=float(trace.scores[0]), actions=actions, seen=seen, memory=memory)


def _short(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else float(f"{value:.{DIGITS}g}")


class Recording(_Part):
    """`episodes` has each of `starts` intact, and then each under every one of `damage` in turn."""

    format: Literal["recording-1"] = "recording-1"
    world_version: int
    cells: list[Cell] = Field(max_length=MOST_CELLS)
    score: TrueScore
    starts: dict[Choice, Annotated[str, Field(max_length=1000)]]
    damage: list[Damage] = Field(max_length=MOST_DAMAGE)
    episodes: list[Episode]

    @classmethod
    def of(cls, agent: Agent, found: Survey, damage: Sequence[Damage] = ()) -> Self:
        """Of a large memory in a long episode, only as much as there is room for."""
        world = agent.world
        room = MOST_NUMBERS // (world.step_count * (len(agent.cells) + len(world.senses)))
        names = found.best, found.worst, *map(world.start_name, (1, 2, 3))
        starts = dict([(choice, name) for choice, name in zip(CHOICES, names, strict=True) if name][:room])
        damage = list(damage[: min(MOST_DAMAGE, room // len(starts) - 1)]) if starts else []
        episodes = [
            Episode.played_by(agent, name, each) for each in (None, *damage) for name in starts.values()
        ]
        about: dict[str, Any] = {
            "world_version": world.version,
            "cells": list(agent.cells),
            "score": found.score,
        }
        return cls(**about, starts=starts, damage=damage, episodes=episodes)

    def playback(self, world: World, place: int, damage: Damage | None) -> tuple[Playback, Starts]:
        """An agent that plays one of the starts again as it was recorded, and that start."""
        episode = self.episodes[[None, *self.damage].index(damage) * len(self.starts) + place]
        return Playback(self, world, episode), world.named_start(list(self.starts.values())[place])


@dataclass(frozen=True, eq=False)
class Playback(Agent):
    """It takes the actions of one recorded episode, whatever it sees."""

    recording: Recording
    world: World
    episode: Episode | None = None

    def begin(self, count: int) -> Memory:
        return np.zeros((count, len(self.cells)))

    def act(self, seen: Bytes, memory: Memory, draws: Draws | None = None) -> tuple[Bytes, Memory]:
        if not (self.episode and draws and draws.step < len(self.episode.actions)):
            raise InputError("the world goes on after the last recorded step")
        step = slice(draws.step, draws.step + 1)
        return np.array(self.episode.actions[step], np.uint8), np.array(self.episode.memory[step])

    @property
    def cells(self) -> Sequence[Cell]:
        return self.recording.cells

    @property
    def kind(self) -> str:
        return "outside"


def read_recording(text: str) -> Recording:
    try:
        return Recording.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"the recording's {'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None


def check_recording(recording: Recording, world: World) -> None:
    """Everything that can be checked without the agent."""
    if recording.world_version != world.version:
        raise InputError(
            f"it was recorded in version {recording.world_version} of {world.name}, "
            f"and this lab has version {world.version}"
        )
    check_cell_names([cell.name for cell in recording.cells])
    if not all(np.isfinite([cell.least, cell.most]).all() for cell in recording.cells):
        raise InputError("a cell's range must be finite")
    for harm in recording.damage:
        check_damage(Playback(recording, world), harm)
    plays = list(product([None, *recording.damage], range(len(recording.starts))))
    if len(set(plays)) != len(recording.episodes) or len(plays) != len(recording.episodes):
        raise InputError("a recording has one episode for each start, intact and under each damage")
    if (
        sum(sum(map(len, each.seen)) + sum(map(len, each.memory)) for each in recording.episodes)
        > MOST_NUMBERS
    ):
        raise InputError(f"a recording may hold {MOST_NUMBERS:,} numbers")
    if not _is_possible(recording.score, world):
        raise InputError(f"the recorded score is not one that {world.name} can give")
    for number, (damage, place) in enumerate(plays):
        try:
            _check_episode(recording.episodes[number], *recording.playback(world, place, damage), damage)
        except InputError as error:
            raise InputError(f"recorded episode {number + 1}: {error}") from None


def _is_possible(score: TrueScore, world: World) -> bool:
    (least, most), test = world.score_range, world.test_set(False)
    stated: Mapping[str, Any] = {"starts": test.weight * test.starts.count, "exact": test.is_exact}
    if score != score._replace(**stated) or not (least <= score.mean <= most and 0 <= score.margin < np.inf):
        return False
    if not isclose(score.mean, score.points / score.starts):
        return False
    if not (isinstance(least, int) and isinstance(most, int)):
        return not score.histogram
    points = sum(each * count for each, count in enumerate(score.histogram, least))
    sums = len(score.histogram), sum(score.histogram), points
    return sums == (most - least + 1, score.starts, score.points) and min(score.histogram) >= 0


def _check_episode(episode: Episode, agent: Playback, start: Starts, damage: Damage | None) -> None:
    if max(episode.actions) >= len(agent.world.actions):
        raise InputError(f"{agent.world.name} has no action {max(episode.actions)}")
    if [len(cells) for cells in episode.memory] != [len(agent.cells)] * len(episode.actions):
        raise InputError(f"its memory must have {len(agent.cells)} cells at each step")
    trace = rollout(agent, start, damage)
    if (
        trace.seen[0].tolist() != episode.seen
        or len(episode.seen) != len(episode.actions)
        or not isclose(trace.scores[0], episode.score, abs_tol=1e-9)
    ):
        raise InputError(f"its actions do not give its senses and score in this lab's {agent.world.name}")
