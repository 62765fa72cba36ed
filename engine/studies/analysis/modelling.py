"""What the test for mental models found in one agent, in words."""

from collections.abc import Iterable, Sequence

from engine.inside.mental_models import WHOLE, FactRecord
from engine.playing.world import World
from engine.words import listing, points

WITHDRAWN = (
    "The verdicts of version 0.1.0 on mental models are withdrawn, because a mere clock could pass its test. "
    "Analyse again for new ones."
)


def of_whole_memory(records: Sequence[FactRecord]) -> list[FactRecord]:
    """Those of memory as a whole, on which every verdict rests."""
    return [each for each in records if each.holder == WHOLE]


def modelled(records: Sequence[FactRecord]) -> list[FactRecord]:
    """One for each fact that is modelled, the greatest gain first."""
    return sorted(
        (each for each in of_whole_memory(records) if each.is_found), key=lambda it: it.loss_control - it.loss
    )


def model_finding(records: Sequence[FactRecord], world: World) -> str:
    """Of a finished analysis. One that has no such records was made by version 0.1.0."""
    if not world.fact_labels:
        return f"The world {world.name} names no hidden facts, so there is no mental model to look for."
    if not records:
        return WITHDRAWN

    def named(facts: Iterable[str], joint: str = "and") -> str:
        return listing([f"“{world.fact_labels.get(fact, fact)}”" for fact in facts], joint)

    facts, found = of_whole_memory(records), modelled(records)
    known = [each for each in facts if each.knows and not each.is_found]
    if found:
        best, others = found[0], found[1:]
        sentences = [
            f"It models {named([best.fact])}: its memory knows this, and trading "
            f"memories costs {points(best.loss)} points between episodes "
            f"that differ in it, against {points(best.loss_control)} between episodes that agree.",
            *([f"It also models {named(each.fact for each in others)}."] if others else []),
        ]
    elif any(each.knows is not None for each in facts):
        nothing = (
            ": beyond the view, the clock and the last step, its memory is not shown to know a hidden fact"
        )
        sentences = [f"No model is found{'' if known else nothing}."]
    else:
        return "Too few matched episodes differ in a hidden fact to tell whether it has a model."
    if idle := [each.fact for each in known if each.gains is False and not each.follows]:
        sentences.append(f"Its memory knows something of {named(idle)}, but no gain from that is shown.")
    if unread := [each.fact for each in facts if each.gains and each.knows is False]:
        sentences.append(
            f"Yet a trade clearly costs more between episodes that differ in {named(unread, 'or')}."
        )
    for leader in dict.fromkeys(each.follows for each in known if each.follows):
        followers = named(each.fact for each in known if each.follows == leader)
        sentences.append(f"What it knows of {followers} may only follow from {named([leader])}.")
    if alike := [each.fact for each in facts if each.knows is None]:
        sentences.append(
            f"Matched episodes hardly ever differ in {named(alike, 'or')}, so that cannot be judged."
        )
    if untold := [each.fact for each in known if each.gains is None and not each.follows]:
        sentences.append(f"It knows {named(untold)}, but there are too few matched pairs to judge the gain.")
    return " ".join(sentences)
