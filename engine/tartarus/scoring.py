"""The true score, bound to Tartarus."""

from typing import Any

from engine.agents.outside import as_agent
from engine.playing import scoring
from engine.tartarus.settings import WorldSettings
from engine.tartarus.world import Tartarus


def true_score(agent: Any, settings: WorldSettings) -> scoring.TrueScore:
    """Of a program, or of anything else with `begin` and `act`."""
    return scoring.true_score(as_agent(agent, Tartarus.of(settings)))
