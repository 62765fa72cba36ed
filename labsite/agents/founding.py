"""The form for an experiment that evolves on from a user's program."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from engine.gp.language import Program, Vocabulary
from engine.gp.settings import TreeSettings
from engine.playing.agent import Agent
from engine.studies.configs import make_study
from engine.studies.presets import PRESETS
from labsite.agents.world_choice import changed_inputs
from labsite.experiments.form_layout import inputs_of


def founding_form(agent: Agent) -> str:
    """Its address. Tartarus has a study of its own, and every other world is in the arena."""
    query = _in_tartarus(agent) if agent.world.is_default else _in_the_arena(agent)
    return f"{reverse('new')}?{urlencode(query | {'name': 'Evolved from my agent'}, doseq=True)}"


def _in_tartarus(agent: Agent) -> dict[str, Any]:
    world = {each.name.partition(".")[2]: each.value for each in changed_inputs(agent.world)}
    breeding = _room_for(agent.as_founder(), TreeSettings())
    return {"preset": "teller-quick", "agents": agent.kind, "founder": agent.stored, **breeding, **world}


def _in_the_arena(agent: Agent) -> dict[str, Any]:
    """All the world's settings are stated, since the preset has changed some."""
    preset, program, world = "arena-quick", agent.as_founder(), agent.world
    breeding = _room_for(program, make_study(PRESETS[preset].config).config.gp) | {
        "founder": agent.stored,
        "vocabulary": Vocabulary.used_by(program)._replace(memory=True).name,
    }
    inputs = inputs_of(type(world), world.model_dump(mode="json"), f"{world.name}.")
    return {
        "preset": preset,
        "worlds": world.name,
        **{f"gp.{name}": value for name, value in breeding.items()},
        **{each.name: each.value for each in inputs},
    }


def _room_for(program: Program, usual: TreeSettings) -> dict[str, Any]:
    return {
        "memory_size": program.memory_size,
        "max_depth": max(usual.max_depth, program.depth),
        "max_nodes": max(usual.max_nodes, len(program.main), len(program.adf)),
    }
