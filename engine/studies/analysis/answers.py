"""The three answers about each hidden fact: of one agent with their figures, and counted over many."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine.inside.mental_models import LEAST_KNOWLEDGE, LEAST_RATIO, FactRecord, ModelRecord
from engine.playing.world import World
from engine.studies.analysis.modelling import of_whole_memory
from engine.studies.study import Rows
from engine.words import counted, figure, points

VERDICTS = {True: "yes", False: "not shown", None: "too few"}


class Answer(NamedTuple):
    question: str
    is_yes: bool | None
    figure: str
    control: str

    @property
    def verdict(self) -> str:
        return VERDICTS[self.is_yes]


def answers(record: FactRecord) -> list[Answer]:
    """One that rests on too few pairs has their number for its figure, and no control."""
    knowledge = _share(record.knowledge, 100 * LEAST_KNOWLEDGE), f"0% ± {_share(record.knowledge_margin)}"
    changes = _share(record.change), _share(record.change_control)
    losses = points(record.loss), points(record.loss_control)
    return [
        Answer(question, is_yes, *((counted(pairs, "pair"), "") if is_yes is None else figures))
        for question, is_yes, pairs, figures in (
            ("Knows?", record.knows, record.pairs, knowledge),
            ("Acts on it?", record.acts, record.compared, changes),
            ("Gains by it?", record.gains, record.compared, losses),
        )
    ]


def why_it_acts(record: FactRecord) -> str:
    """For a yes whose figure lies near its control, and so does not speak for itself."""
    if not record.acts or record.change >= LEAST_RATIO * record.change_control:
        return ""
    if record.gains:
        return "It acts on this fact because it gains by it: a gain can only come through actions."
    same, control = _share(1 - record.change), _share(1 - record.change_control)
    return (
        f"It acts on this fact because the odds of a change are at least {LEAST_RATIO} times the control's: "
        f"{same} of episodes stay as they were, against {control}."
    )


def _share(share: float, *apart_from: float) -> str:
    return f"{figure(100 * share, *apart_from, digits=int(0 < abs(share) < 0.1))}%".replace("-", "−")


class FactCount(NamedTuple):
    """Of agents. `untold` have too few matched episodes for some answer."""

    label: str
    know: int
    act: int
    gain: int
    model: int
    untold: int


class Tally(NamedTuple):
    """Of one kind of agent. The `withdrawn` are not among the `tested`."""

    kind: str
    tested: int
    withdrawn: int
    facts: list[FactCount]


def tallies(rows: Rows, world: World) -> list[Tally]:
    tested: dict[str, dict[str, list[FactRecord]]] = defaultdict(lambda: defaultdict(list))
    earlier = defaultdict(set)
    for run, record in rows.of(FactRecord):
        tested[str(run.labels["agent"])][run.key].append(record)
    for run, _ in rows.of(ModelRecord):
        earlier[str(run.labels["agent"])].add(run.key)
    found = []
    for kind in dict.fromkeys([*tested, *earlier]):
        wholes = [each for own in tested[kind].values() for each in of_whole_memory(own)]
        facts = [
            _count(label, [each for each in wholes if each.fact == fact])
            for fact, label in world.fact_labels.items()
        ]
        found.append(Tally(kind, len(tested[kind]), len(earlier[kind] - tested[kind].keys()), facts))
    return found


def _count(label: str, records: Sequence[FactRecord]) -> FactCount:
    said = [(it.knows, it.acts, it.gains, it.is_found, None in (it.knows, it.gains)) for it in records]
    return FactCount(label, *(sum(bool(each[place]) for each in said) for place in range(5)))


def answer_remarks(records: Sequence[FactRecord], world: World) -> list[str]:
    """Of one agent, where there is room for text alone."""
    return [
        f"{world.fact_labels.get(record.fact, record.fact)}. "
        + " ".join(
            f"{it.question} {it.verdict.capitalize()} ({it.figure}{it.control and '; control '}{it.control})."
            for it in answers(record)
        )
        for record in of_whole_memory(records)
    ]


def tally_remarks(counts: Sequence[Tally]) -> list[str]:
    return [
        f"{fact.label}, in {counted(tally.tested, f'{tally.kind} agent')}: known by {fact.know}, acted on by "
        f"{fact.act}, a gain to {fact.gain}, modelled by {fact.model}."
        + f" Too few matched episodes for {fact.untold}."
        * bool(fact.untold)
        for tally in counts
        if tally.tested
        for fact in tally.facts
    ]
