"""Teller's study: evolve each kind of agent several times, and score each run's champion."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product

from engine.agents.files import suffix
from engine.agents.kinds import AgentKind
from engine.searches.settings import AnnealingSettings, ControllerSettings
from engine.seeds import derive_seed
from engine.state import State
from engine.studies.searching.study import SearchStudy
from engine.studies.searching.work import ChampionRecord
from engine.studies.study import Agents, Cell, Group, Rows, RunSpec, Scale, Summary, Table
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.runs import TartarusWork, agent_of
from engine.studies.tartarus.teller import AGENTS, GROUPS, summarise
from engine.words import counted, listing

# No agent's true score is higher: 288 of the 297,040 standard starts cannot pass 4 points.
STANDARD_BOUND = 10 - 288 * 6 / 297_040


class TartarusStudy(SearchStudy[TartarusConfig]):
    config_type = TartarusConfig
    title = "Tartarus"
    sweep_caveats = {
        "memory_size": "M is also the range of every value, and sets how outputs map to actions, "
        "so a sweep of M changes the language as well as the amount of memory.",
    }
    score_column = "true_score"
    identity = ("agent", "replicate", "seed")

    def extendable(self) -> Sequence[str]:
        return (
            ("replicates", "generations")
            if all(map(self.config.is_bred, self.config.agents))
            else ("replicates",)
        )

    def runs(self) -> list[RunSpec]:
        config = self.config
        costs = {agent: config.cost(agent) for agent in config.agents}
        return [
            RunSpec(
                key=key,
                title=f"{AGENTS[agent].label}, replicate {replicate}",
                labels={"agent": agent, "replicate": replicate},
                seed=derive_seed(config.seed, agent, replicate),
                cost=costs[agent],
            )
            for key, agent, replicate in self._planned()
        ]

    @cached_property
    def planned_groups(self) -> dict[str, Group]:
        """Without working out every run's seed."""
        return {key: GROUPS[agent] for key, agent, _ in self._planned()}

    def _planned(self) -> Iterator[tuple[str, AgentKind, int]]:
        for replicate, agent in product(range(1, self.config.replicates + 1), self.config.agents):
            yield f"{agent}-{replicate}", agent, replicate

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> TartarusWork:
        return TartarusWork(self.config, run, state)

    def agents_of(self, run: RunSpec) -> Agents:
        config, kind = self.config, agent_of(run)
        return Agents(kind, config.world, config.effort(kind), bool(config.founder))

    @property
    def groups(self) -> Mapping[str, Group]:
        return GROUPS

    @property
    def scale(self) -> Scale:
        """Runs with the same seed are not paired: a search soon forgets how it began."""
        world = self.config
        parts = [
            f"{world.board_size}×{world.board_size} squares",
            f"{world.box_count} box{'' if world.box_count == 1 else 'es'}",
            counted(world.step_count, "step"),
            *(["blocks allowed"] if world.allow_blocks else []),
            *(["starts on the rim"] if world.rim_starts else []),
        ]
        return Scale(
            self.config.world.score_range[1],
            task=listing(parts),
            bound=STANDARD_BOUND if world.has_standard_world() else None,
        )

    def tables(self) -> Mapping[str, Table]:
        scores = (
            "best_fitness",
            "true_score",
            "true_score_margin",
            "starts",
            "size",
            "held_out_score",
            "champion",
            "champion_generation",
            "memory_share",
            "diversity",
            "steps",
        )
        return {
            "results": Table("One row for each finished run", (*self.identity, *scores), self._result_rows),
            "generations": self.generations_table,
        }

    def _result_rows(self, rows: Rows) -> Iterator[Sequence[Cell]]:
        for run, best in rows.of(ChampionRecord):
            scores = best.best_fitness, best.true_score, best.margin, best.starts, best.size
            champion = best.held_out_score, f"{run.name}.{suffix(best.program)}", best.generation
            yield *self.identity_of(run), *scores, *champion, best.memory_share, best.diversity, best.steps

    def summary(self, rows: Rows) -> Summary:
        return self.summary_of(rows.of(ChampionRecord))

    def summary_of(self, found: Iterable[tuple[RunSpec, ChampionRecord]]) -> Summary:
        champions: dict[AgentKind, list[ChampionRecord]] = {}
        for run, champion in found:
            champions.setdefault(agent_of(run), []).append(champion)
        return summarise(
            champions, self.scale, self.config.is_like_tellers(), len(self.config.test_boards.split())
        )

    @classmethod
    def warm_up(cls) -> None:
        bred = TartarusConfig(agents=("memory-adf",), generations=0, population=20, selection="lexicase")
        annealed = TartarusConfig(
            agents=("memory", "controller", "blind"),
            search="annealing",
            annealing=AnnealingSettings(evaluations=1000, contenders=1),
            controller=ControllerSettings(evaluations=100_000, contenders=1, states=1),
        )
        for config in (bred, annealed):
            for run in cls(config).runs()[: len(config.agents)]:
                TartarusWork(config, run, None).advance()
