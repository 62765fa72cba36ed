"""Tuning: every learner that has `tunable` settings gets the same number of candidates, on the same mazes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from engine.learners.learner import Learner
from engine.settings import Settings, setting
from engine.validation import validated


class TuningSettings(Settings):
    """Tuning the networks"""

    candidates: int = setting(
        0,
        "Settings tried",
        "For each network, regime and size. The first are those given; the best are used. 0 is no tuning.",
        ge=0,
        le=200,
    )
    mazes: int = setting(
        10,
        "Tuning mazes",
        "Each candidate is scored on these. They are found apart, and never reported.",
        ge=1,
        le=100,
    )


def candidate_settings(learner: Learner[Any], number: int) -> dict[str, float]:
    """Candidate 0 is the learner as given. The others fill its ranges evenly, on a logarithmic scale."""
    limits = learner.settings_type.model_json_schema()["properties"]
    values = {}
    for (name, factor), stride in zip(learner.tunable.items(), _strides(len(learner.tunable)), strict=True):
        given, own = getattr(learner.settings, name), limits[name]
        value = float(f"{given * factor ** (2 * ((0.5 + number * stride) % 1) - 1):.2g}") if number else given
        value = min(max(value, own.get("minimum", value)), own.get("maximum", value))
        values[name] = round(value) if own["type"] == "integer" else float(value)
    return values


def _strides(count: int) -> list[float]:
    """Powers of the generalised golden ratio, whose multiples leave no large gaps, however many are taken."""
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (count + 1))
    return [ratio**-power for power in range(1, count + 1)]


def with_settings(learner: Learner[Any], values: Mapping[str, float]) -> Learner[Any]:
    return replace(learner, settings=validated(learner.settings_type, {**dict(learner.settings), **values}))
