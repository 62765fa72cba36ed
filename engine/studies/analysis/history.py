"""When does a clock become a model? The analyses of one run's best agent at several generations."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.inside.mental_models import COLUMNS, FactRecord
from engine.playing.world import World
from engine.studies.analysis.modelling import modelled, of_whole_memory
from engine.studies.analysis.summary import ScoreRecord
from engine.studies.study import Cell
from engine.words import figure, listing

STAGES = 8
_OF_FACT = tuple(each for each in COLUMNS if each != "holder")
HISTORY_COLUMNS = ("generation", "true_score", "true_score_margin", *_OF_FACT)


class Stage(NamedTuple):
    generation: int
    score: ScoreRecord
    records: Sequence[FactRecord]


def spread(last: int) -> list[int]:
    """The generations to analyse, from the first to the last."""
    return sorted({round(last * place / (STAGES - 1)) for place in range(STAGES)})


def history_lines(stages: Sequence[Stage]) -> Iterator[Sequence[Cell]]:
    for generation, score, records in stages:
        for record in of_whole_memory(records):
            numbers = (getattr(record, column) for column in _OF_FACT)
            yield generation, score.true_score, score.true_score_margin, *numbers


def history_finding(stages: Sequence[Stage], world: World) -> str:
    """Of one stage or more, in order. It says nothing of the generations between them."""

    def facts(stage: Stage) -> str:
        return listing([f"“{world.fact_labels.get(it.fact, it.fact)}”" for it in modelled(stage.records)])

    def at(stage: Stage) -> str:
        return f"generation {stage.generation:,}, where the true score is {figure(stage.score.true_score)}"

    def generations(some: Sequence[Stage]) -> str:
        return f"generation{'s' * (len(some) > 1)} {listing([str(each.generation) for each in some])}"

    found, last = [each for each in stages if facts(each)], stages[-1]
    if len(stages) == 1:
        verdict = f"it models {facts(last)}" if found else "no model is found"
        sentences = [f"One generation is analysed. At {at(last)}, {verdict}."]
    elif not found:
        scores = " to ".join(figure(each.score.true_score) for each in (stages[0], last))
        sentences = [
            f"No model is found in any of the {len(stages)} generations analysed, from "
            f"{stages[0].generation:,} to {last.generation:,}. The true score goes from {scores}."
        ]
    else:
        first = found[0]
        sentences = [f"A model is first found at {at(first)}: of {facts(first)}."]
        if earlier := [each for each in stages if each.generation < first.generation]:
            before = ", or in those analysed before it" * (len(earlier) > 1)
            sentences.append(f"None is found at {at(earlier[-1])}{before}.")
        if lost := [each for each in stages[len(earlier) :] if not facts(each)]:
            sentences.append(f"Later, none is found at {generations(lost)}.")
            if again := [now for then, now in pairwise(stages) if then in lost and facts(now)]:
                sentences.append(f"One is found again at {generations(again)}.")
        if last is not first and facts(last):
            sentences.append(f"At {at(last)}, it models {facts(last)}.")
    if untold := [each for each in stages if all(it.knows is None for it in of_whole_memory(each.records))]:
        sentences.append(f"There are too few matched episodes to tell at {generations(untold)}.")
    return " ".join(sentences)
