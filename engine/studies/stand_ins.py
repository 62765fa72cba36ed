"""A stored config has a note on each plug-in that it uses. If the plug-in goes, a stand-in is made from it.

A stand-in says all that tables and pages ask, and refuses to play or to learn.
"""

from abc import update_abstractmethods
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any, Literal, NoReturn, get_origin

from pydantic import BaseModel, ConfigDict, Field, create_model

from engine.errors import InputError
from engine.gp.selection import SELECTIONS
from engine.gp.settings import MAX_GENERATIONS
from engine.learners.registry import LEARNERS
from engine.metamaze.regimes import REGIMES, Regime
from engine.playing.world import Sense, World
from engine.plugins import MOST_VERSION, Registry, settings_type_of
from engine.searches.registry import SEARCHES
from engine.settings import Settings, setting
from engine.worlds.registry import WORLDS

REGISTRIES: Mapping[str, Registry[Any]] = {
    each.noun: each for each in (WORLDS, SEARCHES, LEARNERS, SELECTIONS)
}
_Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]


class _Noted(BaseModel):
    model_config = ConfigDict(from_attributes=True, ser_json_inf_nan="constants")


class _Described(_Noted):
    label: str = ""
    about: str = "It is not installed."


class _SearchTraits(_Described):
    report_count: int = Field(1, ge=1, le=MAX_GENERATIONS + 1)
    effort: str = ""


class _LearnerTraits(_Described):
    regimes: tuple[Regime, ...] = tuple(REGIMES)
    unit: str = "checkpoints"
    entry_in_door_trials: bool = False
    measures: dict[str, str] = {}
    variant: str = ""
    checkpoints: list[int] = []


class _WorldTraits(_Noted):
    senses: list[Sense] = [Sense("Unknown", 1)]
    actions: list[str] = ["unknown"]
    step_count: int = 1
    score_range: tuple[int | float, int | float] = (0.0, 1.0)
    fact_labels: dict[str, str] = {}
    test_size: int = World.test_size
    knob: str | None = None
    best_score: float | None = None


_TRAITS: Mapping[str, type[_Noted]] = {
    "world": _WorldTraits,
    "search": _SearchTraits,
    "learner": _LearnerTraits,
}


class Note(_Noted):
    noun: Literal["world", "search", "learner"]
    version: int = Field(1, ge=1, le=MOST_VERSION)
    title: str = ""
    shapes: dict[_Name, Literal["one", "several", "text"]] = {}  # A list sweeps only the first sort.
    defaults: dict[str, Any] = {}
    forms: list[tuple[dict[str, Any], dict[str, Any]]] = []  # Settings in use, and the traits they give.


def noun_of(bound: Any) -> str:
    return next(noun for noun, registry in REGISTRIES.items() if isinstance(bound, registry.base))


def note_on(bound: Sequence[Any]) -> str:
    """From a plug-in with each of its settings in use. As text, since databases reorder JSON's keys."""
    noun, schema = noun_of(bound[0]), settings_type_of(type(bound[0]))
    shapes: Any = {
        name: "text" if field.annotation is str else "several" if _is_several(field.annotation) else "one"
        for name, field in schema.model_fields.items()
    }
    forms: list[Any] = []
    for each in bound:
        if (form := (_settings_of(each), _TRAITS[noun].model_validate(each).model_dump())) not in forms:
            forms.append(form)
    about: Any = {"noun": noun, "version": bound[0].version, "title": schema.__doc__ or ""}
    return Note(
        **about, shapes=shapes, defaults=schema().model_dump(mode="json"), forms=forms
    ).model_dump_json()


def _is_several(annotation: Any) -> bool:
    return get_origin(annotation) in (tuple, list)


def _settings_of(bound: Any) -> dict[str, Any]:
    values = (bound if isinstance(bound, Settings) else bound.settings).model_dump(mode="json")
    return {name: value for name, value in values.items() if value not in (None, "auto")}


@lru_cache(maxsize=256)
def stand_in(name: str, noted: str) -> type[Any]:
    note = Note.model_validate_json(noted)
    registry, traits_type = REGISTRIES[note.noun], _TRAITS[note.noun]
    absence = registry.absence(name, note.version)
    forms = [(given, traits_type.model_validate({"label": name} | traits)) for given, traits in note.forms]
    first = forms[0][1] if forms else traits_type.model_validate({"label": name})

    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise InputError(absence)

    def trait(trait_name: str, bound: Any) -> Any:
        return getattr(
            next((each for given, each in forms if given == _settings_of(bound)), first), trait_name
        )

    types = {"one": Any, "several": tuple[Any, ...], "text": str}
    usual = {each: tuple(value) if type(value) is list else value for each, value in note.defaults.items()}
    fields: Any = {
        each: (types[shape], setting(usual.get(each), each, "")) for each, shape in note.shapes.items()
    }
    base = World if note.noun == "world" else Settings
    schema = create_model(name, __base__=base, __doc__=note.title or name, **fields)
    made = schema if base is World else type(name, (registry.base,), {"settings_type": schema})
    attributes: dict[str, Any] = dict.fromkeys(registry.base.__abstractmethods__, refuse)
    attributes |= {"name": name, "version": note.version, "noun": note.noun, "absence": absence}
    attributes |= {"cost": lambda *_: 1.0, "__hash__": lambda *_: hash(name)}
    for each, value in first:
        is_fixed = not isinstance(getattr(registry.base, each, None), property)
        attributes[each] = value if is_fixed else property(partial(trait, each))
    for each in attributes.keys() - fields.keys():
        setattr(made, each, attributes[each])
    update_abstractmethods(made)
    if base is World:  # A note can come from an archive, and kernels trust a world's limits.
        for given, _ in note.forms or [({}, {})]:
            registry.check(partial(made.model_validate, given))  # type: ignore[attr-defined]
    return made
