"""The settings that have a say in an experiment's results. Only those groups of them are stored."""

from typing import Any

from engine.gp.selection import SELECTIONS
from engine.gp.settings import EvolutionSettings
from engine.settings import declared_settings, group_of
from engine.studies.analysis.config import AnalysisConfig
from engine.studies.arena.config import ArenaConfig
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.stand_ins import REGISTRIES, note_on, noun_of
from engine.studies.study import Config, Study
from engine.studies.tartarus.config import TartarusConfig

NOTES = "plug_ins"
_TAKES = {"tournament": "tournament", "lexicase": "epsilon"}  # The setting that each selection has a use for.


def stored_config(study: Study[Any]) -> dict[str, Any]:
    """Without the groups that it neither uses nor sweeps, and with a note on each plug-in that it uses."""
    configs = [condition.config for condition in study.conditions().values()]
    swept = {name.partition(".")[0] for name in getattr(study, "swept", ())}
    groups = {name for name, field in type(study.config).model_fields.items() if group_of(field)}
    idle = groups.intersection(*map(_unused, configs)) - swept
    settings = {name: value for name, value in study.as_dict().items() if name not in idle}
    chosen = [config.chosen() for config in configs]
    if isinstance(study.config, ArenaConfig):
        chosen += [chosen[0] | {task.world.name: task.world} for task in study.config.tasks]
    notes = {
        name: note_on([each[name] for each in chosen])
        for name, first in chosen[0].items()
        if name not in REGISTRIES[noun_of(first)].built_in
    }
    return settings | {NOTES: notes} if notes else settings


def used_settings(study: Study[Any]) -> list[str]:
    """By dotted name. In a sweep, those that any condition uses."""
    unused = [_unused(condition.config) for condition in study.conditions().values()]
    return [
        name
        for name, _ in declared_settings(type(study.config))
        if any(name.partition(".")[0] not in each for each in unused)
    ]


def selections(config: Config) -> list[str]:
    """The names of the selection schemes that it breeds with."""
    groups = [getattr(each, "settings", None) for each in config.chosen().values()]
    own = [config] if isinstance(config, TartarusConfig) and config.breeds else groups
    return [each.selection for each in own if isinstance(each, EvolutionSettings)]


def uploaded_mazes(study: Study[Any]) -> str:
    """How many there are of each size, in words. They are data, and no setting."""
    config = study.config
    if not (isinstance(config, MetamazeConfig) and config.maze_files):
        return ""
    return "; ".join(f"{count:,} of {size}" for size, count in config.sizes.items())


def _unused(config: Config) -> set[str]:
    """Settings, and whole groups of them."""
    unused = {name for registry in config.registries.values() for name in registry} | {*config.stand_ins}
    unused -= config.chosen().keys()
    if isinstance(config, TartarusConfig):
        programs = [agent for agent in config.agents if agent != "controller"]
        if not any(map(config.is_bred, programs)):
            unused |= EvolutionSettings.model_fields.keys() - {"generations", "memory_size"}
        if config.selection in SELECTIONS.built_in:
            unused |= {"tournament", "epsilon"} - {_TAKES.get(config.selection)}
        if all(map(config.is_bred, programs)):
            unused.add("annealing")
        if not programs:
            unused |= {"search", "founder", "memory_size", "training_boards", "test_boards"}
        if "controller" not in config.agents:
            unused.add("controller")
    elif isinstance(config, AnalysisConfig):
        unused |= {"boards", "seed"} if config.is_score_only else set()
    elif isinstance(config, MetamazeConfig):
        unused |= {*config.learners} - {
            name for regime in config.regimes for name in config.learners_in(regime)
        }
        if config.maze_files:
            unused |= {"rooms", "doors"} if config.tuned else {"rooms", "doors", "discovery"}
        if not config.tuned:
            unused.add("tuning")
        if "modular" not in config.regimes:
            unused |= {"entry_room", "padding"}
    return unused
