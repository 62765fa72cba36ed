"""The analysis of given agents: true score, damage to each part, and the map of mental models."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from engine.agents.files import as_written, suffix
from engine.errors import InputError
from engine.inside.damage import DamageRecord, assess
from engine.inside.mental_models import COLUMNS, WHOLE, FactRecord, ModelRecord, map_models
from engine.inside.recording import read_recording
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.rollout import all_damage
from engine.playing.scoring import TrueScore, score_starts, total, true_score
from engine.seeds import derive_seed
from engine.state import State
from engine.studies.analysis.config import AnalysisConfig
from engine.studies.analysis.summary import ScoreRecord, summarise, summarise_scores
from engine.studies.study import Cell, Record, Rows, RunSpec, Study, Summary, Table


class AnalysisWork:
    """The intact agent's scores first, then each kind of damage, then the mental models."""

    def __init__(
        self, config: AnalysisConfig, run: RunSpec, agent: Agent, state: State | None = None
    ) -> None:
        self.config, self.agent, self.done = config, agent, int(state["done"]) if state else 0
        self.damage = [] if config.is_score_only else all_damage(agent)
        self.boards = config.world.sample(config.boards, derive_seed(run.seed, "damage"))
        self.seed, self.parts = run.seed, Parts(state)
        self.seconds = config.step_seconds(config.subject(run.key))
        self.whole_games = config.whole_games(config.subject(run.key))
        self.done = min(self.done, len(self.seconds) - 1)  # Version 0.1.0 had a step for each fact.
        self.intact = state.get("intact") if state else None

    @property
    def progress(self) -> float:
        return sum(self.seconds[: self.done]) / sum(self.seconds)

    def advance(self) -> Sequence[Record]:
        records: Sequence[Record] = []
        if self.intact is None and self.done <= len(self.damage):
            with self.parts.step():
                self.intact = score_starts(self.agent, self.boards, parts=self.parts)
            return records
        with self.parts.step():
            records = self._measure(self.done - 1)
            self.done += 1
        return records

    def at_once(self, score: TrueScore) -> Iterator[Sequence[Record]]:
        """Every step, with no pause, for an agent whose true score is known."""
        self.intact = score_starts(self.agent, self.boards)
        while self.done < len(self.seconds):
            self.done += 1
            yield self._measure(self.done - 2, score)

    def _measure(self, place: int, score: TrueScore | None = None) -> Sequence[Record]:
        if place >= len(self.damage):
            return self._models()
        assert self.intact is not None
        if place < 0:
            score, intact = score or true_score(self.agent, self.parts), total(self.intact)
            return [ScoreRecord(score.mean, score.margin, intact / len(self.intact), self.agent.size)]
        return [assess(self.agent, self.boards, self.damage[place], self.intact, self.parts)]

    def _models(self) -> Sequence[FactRecord]:
        records = map_models(self.agent, self.boards, self.seed, self.parts)
        if self.whole_games == self.boards.count:
            return records
        games = self.config.world.sample(self.whole_games, derive_seed(self.seed, "whole"))
        whole = map_models(self.agent, games, self.seed, self.parts, only=WHOLE)
        return whole + [each for each in records if each.holder != WHOLE]

    def save(self) -> State:
        state = {"done": np.array(self.done), **self.parts.save()}
        if self.intact is not None and self.done <= len(self.damage):
            state["intact"] = self.intact
        return state


class AnalysisStudy(Study[AnalysisConfig]):
    config_type = AnalysisConfig
    title = "Analysis"
    kernels_from = "tartarus"

    def runs(self) -> list[RunSpec]:
        """All have one seed, so that they play the same boards."""
        config = self.config
        return [
            RunSpec(
                each.name,
                each.name,
                {"agent": each.agent},
                derive_seed(config.seed),
                config.cost(each),
            )
            for each in config.subjects
        ]

    def start(self, run: RunSpec, needed: Rows, state: State | None) -> AnalysisWork:
        return AnalysisWork(self.config, run, self.config.subject(run.key).load(self.config.world), state)

    def tables(self) -> Mapping[str, Table]:
        def table(about: str, columns: Sequence[str], *kinds: type[Record]) -> Table:
            return Table(about, ("subject", "agent", *columns), partial(_lines, kinds, columns))

        models = *ModelRecord._fields, *COLUMNS[2:]

        return {
            "results": table("One row for each agent", ScoreRecord._fields, ScoreRecord),
            "damage": table("One row for each part and kind of damage", DamageRecord._fields, DamageRecord),
            "models": table(
                "One row for each hidden fact and part of memory", models, FactRecord, ModelRecord
            ),
        }

    def files(self, rows: Rows) -> Iterator[tuple[str, str]]:
        for each in self.config.subjects:
            if each.is_recorded:
                yield f"{each.name}.json", each.text
            else:
                yield f"{each.name}.{suffix(each.text)}", as_written(each.text, self.config.world)

    def check(self, rows: Rows) -> None:
        """Of imported records: a recorded agent has no score but its recording's."""
        for run, score in rows.of(ScoreRecord):
            subject = self.config.subject(run.key)
            if subject.is_recorded and read_recording(subject.text).score.mean != score.true_score:
                raise InputError("the archive is damaged: its score is not that of its recording")

    def summary(self, rows: Rows) -> Summary:
        config = self.config
        if config.is_score_only:
            return summarise_scores(rows, config.world)
        return summarise(rows, config.world, config.boards, config.anatomy)

    @classmethod
    def warm_up(cls) -> None:
        """Its kernels are those of the Tartarus study."""


def _lines(kinds: Sequence[type[Record]], columns: Sequence[str], rows: Rows) -> Iterator[Sequence[Cell]]:
    """A column is blank for a kind of record that lacks it."""
    for kind in kinds:
        for run, record in rows.of(kind):
            yield run.key, run.labels["agent"], *(getattr(record, column, None) for column in columns)
