"""The settings of a network that learns by PPO, and what they come to in a world."""

from typing import NamedTuple

from engine.errors import InputError
from engine.networks.design import MOST_UNITS, Design
from engine.playing.world import World
from engine.settings import Settings, setting

BATCH_STEPS = 12_000  # At most, in a batch that is left to the lab.
FEWEST_EPISODES, MOST_EPISODES = 32, 256  # In such a batch.
JUDGING_SHARE = 0.04  # Of the budget, for the fitness in reports.
LONGEST_BATCH_SECONDS = 2.5  # A batch cannot pause. This also keeps its memory under a gigabyte.


class NetworkSettings(Settings):
    hidden: int = setting(
        32, "Units", "The size of the recurrent layer, and of the layer after it.", ge=1, le=MOST_UNITS
    )
    steps: int = setting(
        2_000_000,
        "Steps",
        "The budget of each run: how many steps of the world it plays.",
        ge=1000,
        le=10**12,
    )
    episodes: int | None = setting(
        None,
        "Episodes a batch",
        f"Played, and then learnt from in four parts. Blank is {FEWEST_EPISODES} to {MOST_EPISODES}: "
        "more if they are short.",
        ge=4,
        le=4096,
        multiple_of=4,
    )
    learning_rate: float = setting(
        0.01, "Learning rate", "Its value at first. It falls evenly to zero.", gt=0, le=10
    )
    entropy: float = setting(
        0.02, "Entropy bonus", "What keeps it trying other actions. It falls evenly to zero.", ge=0, le=10
    )
    discount: float = setting(
        0.99,
        "Discount",
        "What a reward is worth a step earlier, where actions have later effects.",
        ge=0,
        le=1,
    )
    reports: int = setting(
        20, "Reports", "How often the network is stored and scored, and may climb a ladder.", ge=1, le=1000
    )


class Plan(NamedTuple):
    design: Design
    settings: NetworkSettings
    world: World

    @property
    def episodes(self) -> int:
        fitting = 1 << max(BATCH_STEPS // self.world.step_count, 1).bit_length() - 1
        return self.settings.episodes or min(max(fitting, FEWEST_EPISODES), MOST_EPISODES)

    @property
    def judged_on(self) -> int:
        share = JUDGING_SHARE * self.settings.steps / (self.settings.reports + 1)
        return min(max(int(share / self.world.step_count), 8), 1024)

    @property
    def batch_seconds(self) -> float:
        design, world = self.design, self.world
        each = 1e-7 + 4e-9 * design.units + 4e-11 * design.weight_count + 1e-8 * design.actions
        stepping = 6e-5 + 4e-12 * self.episodes * world.step_work if design.recalls_action else 2e-5
        return 1e-3 + world.step_count * (stepping + self.episodes * each)

    @property
    def seconds(self) -> float:
        settings, steps = self.settings, self.world.step_count
        batches = -(-settings.steps // (self.episodes * steps))
        return 2 + batches * self.batch_seconds + min(settings.reports + 1, batches) * steps * 1e-4

    def check(self) -> None:
        self.design.check()
        if self.batch_seconds > LONGEST_BATCH_SECONDS:
            cell = self.design.cell
            raise InputError(
                f"A batch of {self.episodes:,} episodes of {self.world.step_count:,} steps, with "
                f"{self.design.units} units, is too large for a worker to hold. "
                f"Lower {cell}.episodes or {cell}.hidden, or shorten the episodes."
            )
