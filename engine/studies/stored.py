"""Experiments that a lab has stored: opening them again, and knowing whether they can go on."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product
from typing import Any

from engine import RESULTS_VERSION
from engine.errors import ConfigError
from engine.gp.selection import SELECTIONS
from engine.plugins import NAME
from engine.studies.analysis.config import Subject
from engine.studies.choosing import complete, is_reserved
from engine.studies.configs import make_study
from engine.studies.hidden import HIDDEN, HiddenConfig, HiddenStudy
from engine.studies.metamaze.imported import ImportedMazes
from engine.studies.registry import STUDIES
from engine.studies.stand_ins import REGISTRIES, Note, stand_in
from engine.studies.study import Config, Study
from engine.studies.used import NOTES, selections
from engine.tartarus.crowded import is_crowded
from engine.tartarus.settings import WorldSettings

MOST_PLUG_INS, MOST_GUESSES = 50, 16


def stored_study(config: Mapping[str, Any], last_condition: Callable[[], int] = int) -> Study[Any]:
    """From its `stored_config`. Its mazes and agents were checked then, which takes seconds."""
    if config.get("study") == HIDDEN:
        return HiddenStudy(HiddenConfig(**{name: each for name, each in config.items() if name != NOTES}))
    checked: dict[str, Any] = {}
    if "subjects" in config:
        checked["subjects"] = [Subject.model_construct(**each) for each in config["subjects"]]
    if "maze_files" in config:
        checked["maze_files"] = ImportedMazes(config["maze_files"])
    return reopened_study({**config, **checked}, last_condition)


def reopened_study(config: Mapping[str, Any], last_condition: Callable[[], int]) -> Study[Any]:
    """As `make_study`, but with a stand-in for each plug-in that is gone, or is no longer the same."""
    if not (kind := STUDIES.get(str(config.get("study")))):
        return make_study(config)
    schema, notes = kind.config_type, dict(config.get(NOTES, {}))
    known = complete(schema).model_fields
    unknown = [name for name in config if name not in {*known, *notes, NOTES} and schema.registries]
    if len(names := [*notes, *unknown]) > MOST_PLUG_INS or not all(
        re.fullmatch(NAME, name) and not is_reserved(name, schema) for name in names
    ):
        raise ConfigError({NOTES: "these are too many, or one has no plug-in's name"})
    gone = {name: note for name, note in notes.items() if not _is_installed(name, note)}

    def opened(absent: Mapping[str, str]) -> Study[Any]:
        for guess in islice(_guesses(schema, {name: config[name] for name in unknown}), MOST_GUESSES):
            study = make_study(config, [stand_in(*each) for each in {**absent, **guess}.items()])
            if not guess or max(study.conditions()) == last_condition():
                break
        return study

    try:
        return opened(gone)
    except ConfigError:
        if gone == notes:
            raise
        return opened(notes)  # One of them has changed its settings.


def _is_installed(name: str, noted: str) -> bool:
    note = Note.model_validate_json(noted)
    return getattr(REGISTRIES[note.noun].get(name), "version", None) == note.version


def _guesses(schema: type[Config], groups: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """Notes on learners that left none, as in version 0.1.0. A list may be a sweep or one value."""
    values = {
        (name, setting): value
        for name, group in groups.items()
        if isinstance(group, dict)
        for setting, value in group.items()
    }
    shapes_of: Mapping[type, tuple[str, ...]] = {list: ("several", "one"), str: ("text",)}
    noun: Any = next((registry.noun for registry in reversed([*schema.registries.values()])), None)
    for shapes in product(*(shapes_of.get(type(value), ("one",)) for value in values.values())):
        own: dict[str, Any] = {name: {} for name in groups if isinstance(groups[name], dict)}
        for (name, setting), shape in zip(values, shapes, strict=True):
            own[name][setting] = shape
        yield {name: Note(noun=noun, shapes=each).model_dump_json() for name, each in own.items()}


def results_version(study: Study[Any]) -> int:
    """Work goes on only under the version that began it. Crowded worlds have had one change more."""
    configs = [condition.config for condition in study.conditions().values()]
    changes: int = sum(each.version - 1 for each in study.config.chosen().values())
    schemes = {name for config in configs for name in selections(config) if name in SELECTIONS}
    changes += sum(SELECTIONS[name].version - 1 for name in schemes)
    return (
        RESULTS_VERSION
        + changes
        + any(isinstance(each, WorldSettings) and is_crowded(each) for each in configs)
    )
