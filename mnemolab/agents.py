"""Loading, scoring and analysing one agent. That happens in the caller's own process."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from engine.agents.files import read_agent
from engine.agents.outside import OutsideAgent, as_agent
from engine.errors import InputError
from engine.inside.damage import DamageRecord
from engine.inside.recording import Recording
from engine.inside.survey import Survey, survey_of
from engine.pausing import Parts
from engine.playing import scoring
from engine.playing.agent import Agent, Damage
from engine.playing.checking import check_world
from engine.playing.world import Rewards, Starts, World
from engine.studies.analysis.config import BOARDS, OUTSIDE, AnalysisConfig, Subject, analysis_of
from engine.studies.analysis.study import AnalysisStudy, AnalysisWork
from engine.studies.local import MemoryRows
from engine.tartarus.world import Tartarus
from engine.text_files import read_file
from engine.validation import validated
from engine.worlds.registry import world_of_file
from mnemolab.progress import progress_line
from mnemolab.results import AgentResult

KEY = "agent"
PIECES = 20  # Of a true score, for its progress.
DAMAGE_WORK = 10**9  # Senses and cells, times steps, over all the damage to an outside agent: about 30 s.
FEWEST_BOARDS = 500
UNREPEATABLE = (
    "The agent gave different answers to the same senses and memory. If it keeps state outside `memory`, the "
    "analysis cannot see that state, and its findings about memory are wrong. If it uses chance, set "
    "needs_draws = True and take that chance from act's third argument."
)


def load_agent(file: str | Path, world: World | None = None) -> Agent:
    """From a file that the lab wrote. Unless given, its world is the one it names, with its settings."""
    return read_file(file, lambda text: read_agent(text, _checked(world) if world else world_of_file(text)))


def score(agent: Any, world: World | None = None, *, name: str = "My agent") -> AgentResult:
    """The true score: over all of the world's starts, or over a fixed sample where there are too many."""
    return _result(_in_world(agent, world), name, {"is_score_only": True})


def score_starts(
    agent: Any, starts: Starts, damage: Damage | None = None, parts: Parts | None = None
) -> Rewards:
    """The score of each episode that begins with one of `starts`."""
    if not isinstance(starts, Starts):
        raise InputError(f"Starts are made by world.sample(count, seed), and {starts!r:.60} is none.")
    return scoring.score_starts(_in_world(agent, starts.world), starts, damage, parts)


def analyse(
    agent: Any,
    world: World | None = None,
    *,
    name: str = "My agent",
    boards: int | None = None,
    seed: int = 1,
) -> AgentResult:
    """The true score, what damage to each part costs on `boards` episodes, and what memory knows."""
    agent = _in_world(agent, world)
    if isinstance(agent, OutsideAgent) and not agent.repeats_itself():
        warnings.warn(UNREPEATABLE, stacklevel=2)
    if boards is None and not agent.is_slow:
        parts = len(agent.cells) + len(agent.world.senses)
        affordable = DAMAGE_WORK // (2 * parts**2 * agent.world.step_count)
        boards = BOARDS if agent.lineup else min(max(round(affordable, -2), FEWEST_BOARDS), BOARDS)
    return _result(agent, name, {"seed": seed} | ({} if boards is None else {"boards": boards}))


def _checked(world: Any) -> World:
    if isinstance(world, type) and issubclass(world, World):
        raise InputError(f"A world is an object, and {world.__name__} is a class: pass {world.__name__}().")
    if not isinstance(world, World):
        raise InputError(
            f'A world is made by mnemolab.world("tartarus") or the like, and {world!r:.60} is none.'
        )
    check_world(world)
    return world


def _in_world(agent: Any, world: World | None) -> Agent:
    if isinstance(agent, str | Path):
        return load_agent(agent, world)
    return as_agent(agent, _checked(world or (agent.world if isinstance(agent, Agent) else Tartarus())))


def _result(agent: Agent, name: str, settings: dict[str, Any]) -> AgentResult:
    _config(agent.world, Subject(name=KEY, agent=OUTSIDE, text=""), settings)  # Refuse before the work.
    found = _survey(agent)
    study = _study(agent, found, settings, [])
    rows = MemoryRows(study.runs())
    work = AnalysisWork(study.config, rows.runs[KEY], agent)
    with progress_line("Analysing") as show:
        for records in work.at_once(found.score):
            rows.records[KEY] += records
            show(work.progress)
    if harms := sorted((each for _, each in rows.of(DamageRecord) if each.loss > 0), key=lambda it: -it.loss):
        study = _study(agent, found, settings, [Damage._make(each[:3]) for each in harms])
    return AgentResult(str(name), study, rows, found.score)


def _survey(agent: Agent) -> Survey:
    test, scores = agent.world.test_set(agent.is_deterministic), []
    with progress_line(f"Scoring on {test.weight * test.starts.count:,} starts") as show:
        for piece in (pieces := test.starts.split(min(PIECES, test.starts.count // 2048 or 1))):
            scores.append(scoring.score_starts(agent, piece))
            show(len(scores) / len(pieces))
    return survey_of(np.hstack(scores), test)


def _study(agent: Agent, found: Survey, settings: dict[str, Any], worst_first: list[Damage]) -> AnalysisStudy:
    try:
        text = agent.stored
    except InputError:  # It has no file, so a recording stands for it.
        text = Recording.of(agent, found, worst_first).model_dump_json()
    subject = Subject.model_validate({"name": KEY, "agent": agent.kind, "text": text})
    return AnalysisStudy(_config(agent.world, subject, settings))


def _config(world: World, subject: Subject, settings: dict[str, Any]) -> AnalysisConfig:
    config = validated(AnalysisConfig, analysis_of(world, [subject]) | settings)
    vars(config)["world"] = world  # It may be one that the caller has just written, and no lab knows.
    return config
