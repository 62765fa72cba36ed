"""What an analysis found, in words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.inside.damage import DamageRecord
from engine.inside.mental_models import FactRecord, ModelRecord
from engine.playing.agent import HARMS, Anatomy
from engine.playing.scoring import NORMAL_95
from engine.playing.world import World
from engine.studies.analysis.answers import answer_remarks, tallies, tally_remarks
from engine.studies.analysis.modelling import WITHDRAWN, model_finding, modelled
from engine.studies.comparing import Judgement, Verdict, judge
from engine.studies.permutation import ShiftTest
from engine.studies.study import Record, Rows, Summary
from engine.words import counted, listing

NOTABLE_LOSS = 0.05  # Points an episode.


class ScoreRecord(NamedTuple):
    """`intact` is the score on the boards that the damaged agents play."""

    true_score: float
    true_score_margin: float
    intact: float
    size: int


def by_run[RecordT: Record](rows: Rows, kind: type[RecordT]) -> dict[str, list[RecordT]]:
    found = defaultdict(list)
    for run, record in rows.of(kind):
        found[run.key].append(record)
    return found


def losses(damage: Sequence[DamageRecord], boards: int) -> list[Judgement]:
    """Of each kind of damage to one agent, judged together. The boards are many, so the test is Student's."""
    return judge([ShiftTest(each.loss, each.margin / NORMAL_95, boards - 1) for each in damage])


def needed(damage: Sequence[DamageRecord], boards: int) -> dict[str, list[DamageRecord]]:
    """The cells and sensors that clearly cost points under either harm, each with its worse one."""
    judged = zip(damage, losses(damage, boards), strict=True)
    clear = [each for each, loss in judged if loss.verdict == Verdict.HIGHER and each.loss > NOTABLE_LOSS]
    worst = {(each.part, each.number): each for each in sorted(clear, key=lambda each: each.loss)}
    return {part: [each for each in worst.values() if each.part == part] for part in ("cell", "sensor")}


def an_episode(world: World) -> str:
    return "a board" if world.is_default else "an episode"


def score_finding(score: ScoreRecord, world: World) -> str:
    if score.true_score_margin:
        mean = f"{score.true_score:.3f} ± {score.true_score_margin:.3f}"
        return f"It scores {mean} points {an_episode(world)} in {world.title()}, on a sample of starts."
    return f"Its true score in {world.title()} is {score.true_score:.4f} points {an_episode(world)}."


def damage_finding(
    damage: Sequence[DamageRecord], boards: int, anatomy: Anatomy, unit: str = "a board"
) -> str:
    cells, sensors = needed(damage, boards).values()
    if not (cells or sensors):
        return f"No single part clearly costs it over {NOTABLE_LOSS} points, as noise or stuck at zero."
    sensing = f"{len(sensors) or 'none'} of its {len(anatomy.sensors)} sensors"
    if len(anatomy.sensors) == 1:
        sensing = "its one sensor" if sensors else "no sensor"
    if cells:
        memory = "its state" if anatomy.has_states else counted(len(cells), "memory cell")
        parts = f"{memory} and {sensing}"
    else:  # Memory that is spread over many cells may survive the loss of any one.
        parts = sensing if anatomy.has_states else f"{sensing}, but on no single memory cell"
    most = max(each.loss for each in cells + sensors)
    worst = [
        f"{anatomy.name_of(each.part, each.number)} {HARMS[each.harm]}"
        for each in damage
        if each.loss == most
    ]
    return (
        f"It clearly relies on {parts}. "
        f"The largest loss measured is {most:.2f} points {unit}, when {listing(worst, 'or', most=4)}."
    )


def summarise_scores(rows: Rows, world: World) -> Summary:
    findings = [score_finding(score, world) for _, score in rows.of(ScoreRecord)]
    return Summary(" ".join(findings) or "No agent has been scored yet.", [], (), [])


def summarise(rows: Rows, world: World, boards: int, anatomy: Callable[[str], Anatomy]) -> Summary:
    """Of the agents whose analysis is complete."""
    damage, models = by_run(rows, DamageRecord), by_run(rows, FactRecord)
    withdrawn = by_run(rows, ModelRecord).keys() - models.keys()
    last = "sensor", len(world.senses) - 1, "zero"
    scores = [
        (run, score)
        for run, score in rows.of(ScoreRecord)
        if (models[run.key] or run.key in withdrawn or not world.fact_labels)
        and any(each[:3] == last for each in damage[run.key])
    ]
    parts = {run.key: needed(damage[run.key], boards) for run, _ in scores}
    lines = [
        (
            run.key,
            f"{score.true_score:.4f}" if not score.true_score_margin else f"{score.true_score:.2f}",
            *(str(len(each)) for each in parts[run.key].values()),
            "withdrawn"
            if run.key in withdrawn
            else ", ".join(it.fact for it in modelled(models[run.key])) or "none",
        )
        for run, score in scores
    ]
    remarks: list[str] = []
    if not scores:
        finding = "No agent's analysis has finished yet."
    elif len(scores) == 1:
        run = scores[0][0]
        relies = damage_finding(damage[run.key], boards, anatomy(run.key), an_episode(world))
        named = "" if run.key == "agent" else f"{run.key}: "
        finding = f"{named}{relies} {model_finding(models[run.key], world)}"
        remarks = answer_remarks(models[run.key], world)
    else:
        remarks = tally_remarks(tallies(rows, world))
        relying = [key for key, own in parts.items() if own["cell"]]
        finding = f"{len(relying)} of {len(scores)} agents clearly lose points when their memory is damaged."
        if (tested := [key for key in parts if key not in withdrawn]) and world.fact_labels:
            modelling = sum(bool(modelled(models[key])) for key in tested)
            finding += (
                f" A model of a hidden fact is found in {modelling or 'none'} of the {len(tested)} tested."
            )
        finding += f" {WITHDRAWN}" * bool(withdrawn)
    return Summary(
        finding, remarks, ("Agent", "True score", "Cells needed", "Sensors needed", "Facts modelled"), lines
    )
