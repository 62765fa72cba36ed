"""The one episode that a report replays, of its one agent or of its best champion."""

from typing import Any

from engine.agents.files import load_agent
from engine.inside.damage import DamageRecord
from engine.inside.recording import read_recording
from engine.inside.replay import played
from engine.playing.agent import Damage
from engine.playing.scoring import TrueScore
from engine.playing.world import World
from engine.studies.analysis.config import AnalysisConfig
from engine.studies.searching.work import ChampionRecord
from labsite.agents.page import frame, histogram_bars, surveyed
from labsite.agents.recorded import damaged_title, recorded_frame
from labsite.experiments.scope import Scope


def replay_context(scope: Scope) -> dict[str, Any]:
    """Empty if the experiment has no one agent to show."""
    config = scope.study.config
    if isinstance(config, AnalysisConfig) and len(config.subjects) == 1:
        subject, world = config.subjects[0], config.world
        if subject.is_recorded:
            recording = read_recording(subject.text)
            shown = recorded_frame(recording, world, 0, next(iter(recording.damage), None))
            return shown | _bars(recording.score, world)
        worst = max((each for _, each in scope.rows.of(DamageRecord)), key=lambda it: it.loss, default=None)
        damage = Damage._make(worst[:3]) if worst and worst.loss > 0 else None
        return _live(scope.experiment.name, subject.text, world, damage) | _bars(
            surveyed(subject.text, world).score, world
        )
    if scope.study.has_agents and (champions := list(scope.rows.of(ChampionRecord))):
        world = scope.study.agents_of(champions[0][0]).world  # Scores in different worlds do not compare.
        peers = (pair for pair in champions if scope.study.agents_of(pair[0]).world == world)
        run, best = max(peers, key=lambda pair: pair[1].true_score)
        return _live(f"The champion of {run.title}", best.program, world, None)
    return {}


def _live(title: str, text: str, world: World, damage: Damage | None) -> dict[str, Any]:
    agent, start = load_agent(text, world), world.named_start(world.start_name(0))
    games = [played(title, agent, start)]
    if damage:
        games.append(played(damaged_title(agent, damage), agent, start, damage))
    return frame(world, games)


def _bars(score: TrueScore, world: World) -> dict[str, Any]:
    return {"bars": histogram_bars(score.histogram, world.score_range[0])}
