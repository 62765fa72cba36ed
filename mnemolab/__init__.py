"""Mnemolab from a script or a notebook, with no server. docs/python.md is the guide."""

from engine.agents.programs import ProgramAgent
from engine.errors import InputError
from engine.gp.selection import Selection
from engine.learners.learner import Learner
from engine.pausing import Parts
from engine.playing.agent import Agent
from engine.playing.draws import Draws
from engine.playing.tapes import NO_ANSWER, Tape, TapeWorld
from engine.playing.world import Episodes, Sense, World
from engine.searches.search import GenerationReport, Search, SearchMethod
from engine.settings import Settings, setting
from engine.state import State
from engine.studies.versions import LAB_VERSION
from engine.worlds.gymnasium import register_worlds
from engine.worlds.registry import make_world as world
from mnemolab.agents import analyse, load_agent, score, score_starts
from mnemolab.comparisons import Comparison, compare
from mnemolab.experiments import run
from mnemolab.results import AgentResult, Result

register_worlds()

__version__ = LAB_VERSION
__all__ = [
    "NO_ANSWER",
    "Agent",
    "AgentResult",
    "Comparison",
    "Draws",
    "Episodes",
    "GenerationReport",
    "InputError",
    "Learner",
    "Parts",
    "ProgramAgent",
    "Result",
    "Search",
    "SearchMethod",
    "Selection",
    "Sense",
    "Settings",
    "State",
    "Tape",
    "TapeWorld",
    "World",
    "analyse",
    "compare",
    "load_agent",
    "run",
    "score",
    "score_starts",
    "setting",
    "world",
]
