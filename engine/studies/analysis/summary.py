"""What an analysis found, in words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine.studies.study import RecordT, Rows, Summary
from engine.studies.words import listing
from engine.tartarus.inside.damage import DamageRecord, part_name
from engine.tartarus.inside.facts import FACTS
from engine.tartarus.inside.mental_models import WHOLE, ModelRecord

NOTABLE_LOSS = 0.05  # Points a board.


class ScoreRecord(NamedTuple):
    """`intact` is the score on the boards that the damaged agents play."""

    true_score: float
    true_score_margin: float
    intact: float
    size: int


def by_run(rows: Rows, kind: type[RecordT]) -> dict[str, list[RecordT]]:
    found = defaultdict(list)
    for run, record in rows.of(kind):
        found[run.key].append(record)
    return found


def needed(damage: Sequence[DamageRecord], part: str) -> list[DamageRecord]:
    """The parts whose noise clearly costs points, the worst first."""
    noisy = (each for each in damage if (each.part, each.harm) == (part, "noise"))
    return sorted(
        (each for each in noisy if each.loss > max(each.margin, NOTABLE_LOSS)), key=lambda each: -each.loss
    )


def modelled(models: Sequence[ModelRecord]) -> list[ModelRecord]:
    """The facts that memory as a whole tells of, the best known first."""
    return sorted(
        (each for each in models if each.holder == WHOLE and each.is_found), key=lambda each: -each.gain
    )


def damage_finding(damage: Sequence[DamageRecord], is_program: bool) -> str:
    cells, sensors = needed(damage, "cell"), needed(damage, "sensor")
    if not (cells or sensors):
        return "No single part costs it points when it turns to noise."
    worst = max(cells + sensors, key=lambda each: each.loss)
    memory = f"{len(cells) or 'no'} memory cell{'s' * (len(cells) != 1)}" if is_program else "its state"
    parts = [memory] * (is_program or bool(cells)) + [f"{len(sensors)} of its 8 sensors"]
    name = part_name(worst.part, worst.number, is_program)
    return f"It relies on {listing(parts)}. Noise in {name} costs most: {worst.loss:.2f} points a board."


def model_finding(models: Sequence[ModelRecord]) -> str:
    if not (facts := modelled(models)):
        return "Its memory tells nothing of these hidden facts that its sensors do not: no model is found."
    shares = [f"{FACTS[each.fact].label.lower().partition(',')[0]} ({each.gain:.0%})" for each in facts[:3]]
    count = f"{len(facts)} of the {len(FACTS)} hidden facts"
    return f"Beyond its sensors, its memory tells of {count}, above all {listing(shares)}."


def summarise(rows: Rows) -> Summary:
    scores, damage, models = list(rows.of(ScoreRecord)), by_run(rows, DamageRecord), by_run(rows, ModelRecord)
    lines = [
        (
            run.key,
            f"{score.true_score:.2f}",
            str(len(needed(damage[run.key], "cell"))),
            str(len(needed(damage[run.key], "sensor"))),
            str(len(modelled(models[run.key]))),
        )
        for run, score in scores
    ]
    if not any(models.values()):
        finding = "The analysis is under way."
    elif len(scores) == 1:
        run = scores[0][0]
        relies = damage_finding(damage[run.key], run.labels["agent"] != "controller")
        finding = f"{relies} {model_finding(models[run.key])}"
    else:
        relying = [run.key for run, _ in scores if needed(damage[run.key], "cell")]
        modelling = sum(any(each.fact != "action" for each in modelled(models[key])) for key in relying)
        finding = (
            f"{len(relying)} of {len(scores)} agents lose points when a memory cell turns to noise. "
            f"In {modelling} of those, memory tells of a hidden fact other than the last action."
        )
    return Summary(
        finding, [], ("Agent", "True score", "Cells needed", "Sensors needed", "Facts known"), lines
    )
