"""The four networks as learners. Only a process that starts one imports JAX."""

from engine.networks.design import Design
from engine.playing.world import World
from engine.searches.ppo_settings import NetworkSettings, Plan
from engine.searches.search import Search, SearchMethod
from engine.state import State
from engine.tartarus.world import Tartarus
lazy from engine.searches.ppo import Ppo


class ElmanSettings(NetworkSettings):
    """Elman network"""


class LstmSettings(NetworkSettings):
    """LSTM"""


class GruSettings(NetworkSettings):
    """GRU"""


class LruSettings(NetworkSettings):
    """Linear recurrent unit"""


class _ByPpo(SearchMethod[NetworkSettings]):
    def plan(self, world: World) -> Plan:
        return Plan(Design.of(self.name, self.settings.hidden, world), self.settings, world)

    @property
    def _usual_weights(self) -> int:
        return self.plan(Tartarus()).design.weight_count

    @property
    def report_count(self) -> int:
        return self.settings.reports + 1

    @property
    def agent_size(self) -> float:
        """That of a program which takes as much room."""
        return 0.55 * self._usual_weights

    @property
    def checkpoint_bytes(self) -> float:
        return 6000 + 8 * self._usual_weights

    @property
    def effort(self) -> str:
        return f"{self.settings.steps:,} steps"

    def check(self, world: World) -> None:
        self.plan(world).check()

    def cost(self, world: World) -> float:
        return self.plan(world).seconds

    def start(self, world: World, seed: int, state: State | None) -> Search:

        return Ppo(self.plan(world), seed, state)

    @classmethod
    def warm_up(cls) -> None:
        """JAX compiles for each size of network and world, so nothing can be done ahead."""


class Elman(_ByPpo):
    name, label = "elman", "Elman"
    about = "The simplest recurrent network, of 1990: its units are fed back to it. It learns by PPO."
    settings_type = ElmanSettings


class Lstm(_ByPpo):
    name, label = "lstm", "LSTM"
    about = "A network whose gates choose what to store, to keep and to show. It learns by PPO."
    settings_type = LstmSettings


class Gru(_ByPpo):
    name, label = "gru", "GRU"
    about = "A network with two gates, which choose how much of its state to renew. It learns by PPO."
    settings_type = GruSettings


class Lru(_ByPpo):
    name, label = "lru", "LRU"
    about = "A linear recurrent unit: its memory fades and turns, with no gates. It learns by PPO."
    settings_type = LruSettings
