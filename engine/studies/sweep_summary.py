"""What a sweep found: whose results the settings changed, by how much and how surely."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from engine.studies.comparing import Contrast, Difference, Sample, compare
from engine.studies.findings import evidence, finding
from engine.studies.study import Group, Scale, Summary
from engine.words import listing

Condition = Mapping[str, str]  # Each swept setting's value, as typed.
MOST_IN_HEADLINE = 2  # Groups. The others are in the remarks.
MOST_NAMED = 4


class Outcome(NamedTuple):
    """A group's results, and every condition that gave exactly these."""

    sample: Sample
    conditions: list[Condition]


@dataclass
class Effect:
    """What the sweep did to one group."""

    group: Group
    results: list[tuple[Condition, Sample]] = field(default_factory=list)
    ranked: list[Outcome] = field(default_factory=list)  # The best first.
    against_worst: Difference | None = None
    against_runner_up: Difference | None = None

    @property
    def is_unchanged(self) -> bool:
        return len(self.results) > 1 and len(self.ranked) == 1

    @property
    def has_one_scale(self) -> bool:
        return len({sample.scale.basis for _, sample in self.results}) == 1

    @property
    def is_clear(self) -> bool:
        return self.against_worst is not None and self.against_worst.judgement.is_clear

    @property
    def quantity(self) -> str:
        return self.results[0][1].scale.quantity

    @property
    def ends(self) -> tuple[str, str, str]:
        """Only of a score is more better."""
        return ("highest", "lowest", "is above") if self.quantity else ("best", "worst", "beats")

    def rivals(self) -> list[Outcome]:
        """The worst, and the runner-up if that is another."""
        return [*self.ranked[1:][-1:], *self.ranked[1:-1][:1]] if self.has_one_scale else []


def effects(results: Sequence[tuple[Condition, Sequence[Sample]]]) -> list[Effect]:
    """The clear ones first, then by size. All are judged together, as picked from every pair."""
    by_group: dict[Group, Effect] = {}
    for condition, samples in results:
        for sample in samples:
            by_group.setdefault(sample.group, Effect(sample.group)).results.append((condition, sample))
    found = sorted(by_group.values(), key=lambda effect: effect.group.number)
    for effect in found:
        outcomes: dict[Any, Outcome] = {}
        for condition, sample in effect.results:
            key = sample.content, sample.scale.basis
            outcomes.setdefault(key, Outcome(sample, [])).conditions.append(condition)
        effect.ranked = sorted(outcomes.values(), key=lambda outcome: -outcome.sample.estimate.mean)
    contrasts = [
        Contrast.of(each.ranked[0].sample, rival.sample) for each in found for rival in each.rivals()
    ]
    differences = iter(
        compare(contrasts, sum(math.comb(len(each.ranked), 2) for each in found if each.rivals()))
    )
    for effect in found:
        effect.against_worst, effect.against_runner_up, *_ = (
            *islice(differences, len(effect.rivals())),
            None,
            None,
        )
    return sorted(found, key=_prominence)


def _prominence(effect: Effect) -> tuple[bool, bool, float]:
    return (
        not effect.is_clear,
        len(effect.ranked) == 1,
        -abs(effect.against_worst.size if effect.against_worst else 0),
    )


def summarise(found: Sequence[Effect], measure: str, caveats: Sequence[str]) -> Summary:
    if not found:
        return Summary("No run has finished yet.", [], [], [])
    changed = [effect for effect in found if len(effect.ranked) > 1]
    clear = sum(effect.is_clear for effect in changed)
    leading = changed[: max(1, min(clear, MOST_IN_HEADLINE))]
    headline = [next(_sentences(effect)) for effect in leading]
    if len(leading) == 1:
        headline = list(_sentences(leading[0]))
    best, worst, beats = found[0].ends
    if others := changed[len(leading) : clear]:
        also = "is also above" if found[0].quantity else "also beats"
        headline.append(f"The {best} condition {also} the {worst} for {_labels(others)}.")
    if others := [effect for effect in changed[max(len(leading), clear) :] if effect.against_worst]:
        headline.append(
            f"It is not clear that the {best} condition {beats} the {worst} for {_labels(others)}."
        )
    if unchanged := [effect for effect in found if effect.is_unchanged]:
        headline.append(f"Every condition gives identical results for {_labels(unchanged)}.")
    said = [sentence for effect in changed for sentence in _sentences(effect) if sentence not in headline]
    return Summary(
        " ".join(headline) or "No group has results from two conditions yet.",
        [*said, *_idle_settings(changed), *caveats],
        [
            "Group and condition",
            f"{found[0].results[0][1].scale.unit.title()}s",
            f"{measure}, mean",
            "95% interval",
        ],
        [line for effect in found for line in _lines(effect)],
    )


def _labels(some: Sequence[Effect]) -> str:
    return listing([each.group.label for each in some]) if len(some) <= MOST_NAMED else f"{len(some)} groups"


def _lines(effect: Effect) -> Iterator[list[str]]:
    """A group that nothing changed takes one line."""
    named = [(describe(condition), sample) for condition, sample in effect.results]
    if effect.is_unchanged and len({len(sample.values) for _, sample in named}) == 1:
        named = [("every condition", named[0][1])]
    for name, sample in named:
        mean = sample.estimate
        yield [f"{effect.group.label} · {name}", f"{len(sample.values):,}", mean.figure, mean.span]


def _sentences(effect: Effect) -> Iterator[str]:
    label, best, worst = effect.group.label, effect.ranked[0], effect.ranked[-1]
    top, bottom = _name(best, effect), _name(worst, effect)
    first, last, _ = effect.ends
    if not effect.against_worst:
        opening = f"For {label}, the mean {effect.quantity} runs" if effect.quantity else f"{label} scores"
        yield (
            f"{opening} from {worst.sample.estimate.figure} with {bottom} "
            f"to {best.sample.estimate.figure} with {top}. "
            "The conditions allow different top scores, so they are not ranked or tested."
        )
        return
    if len(effect.ranked) > 2 and not effect.is_clear:
        top, bottom = f"the {first} condition ({top})", f"the {last} ({bottom})"
    yield _about(label, top, bottom, effect.against_worst)
    if effect.is_clear and len(best.conditions) > 1:
        yield f"For {label}, {len(best.conditions)} conditions tie for the {first}, with identical results."
    elif effect.is_clear and (second := effect.against_runner_up):
        runner_up = f"the runner-up, {_name(effect.ranked[1], effect)}"
        yield f"For {label}, {_uncapitalised(finding(f'the {first}', runner_up, second))}"


def _about(label: str, top: str, bottom: str, difference: Difference) -> str:
    if difference.judgement.is_clear and not difference.contrast.scale.quantity:
        return f"{label} scores {difference.verdict} with {top} than with {bottom}: {evidence(difference)}."
    return f"For {label}, {_uncapitalised(finding(top, bottom, difference))}"


def _uncapitalised(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def describe(condition: Condition) -> str:
    return ", ".join(f"{name} = {value}" for name, value in condition.items())


def _name(outcome: Outcome, effect: Effect) -> str:
    """Conditions with identical results are named as one, without the settings that are idle there."""
    conditions = outcome.conditions
    values = {name: list(dict.fromkeys(each[name] for each in conditions)) for name in conditions[0]}
    if math.prod(map(len, values.values())) > len(conditions):
        return f"{describe(conditions[0])} (or {len(conditions) - 1} more like it)"
    swept = {name: {condition[name] for condition, _ in effect.results} for name in values}
    return describe(
        {name: listing(own, "or") for name, own in values.items() if set(own) != swept[name]} or conditions[0]
    )


def moves(effect: Effect, name: str) -> bool | None:
    """Whether changing this one setting ever changes the results. None if it has not been tried alone."""
    others: dict[tuple[str, ...], list[Any]] = {}
    for condition, sample in effect.results:
        rest = tuple(value for each, value in condition.items() if each != name)
        others.setdefault(rest, []).append(sample.content)
    tried = [contents for contents in others.values() if len(contents) > 1]
    return any(len(set(contents)) > 1 for contents in tried) if tried else None


def pooled(effect: Effect, name: str, where: Condition | None = None) -> dict[str, Sample]:
    """The results at each value of one setting. Conditions share seeds and mazes, so each counts once."""
    by_unit: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    widest: dict[str, Scale] = {}
    for condition, sample in effect.results:
        if where and not where.items() <= condition.items():
            continue
        value = condition[name]
        widest[value] = max(widest.get(value, sample.scale), sample.scale, key=lambda scale: scale.top)
        for unit, result in zip(sample.units, sample.values, strict=True):
            by_unit[value][unit].append(result)
    return {
        value: Sample(effect.group, widest[value], list(map(fmean, units.values())), list(units))
        for value, units in by_unit.items()
    }


def _idle_settings(changed: Sequence[Effect]) -> Iterator[str]:
    for name in changed[0].results[0][0] if changed else ():
        if idle := [effect.group.label for effect in changed if moves(effect, name) is False]:
            yield f"Changing {name} alone gives identical results for {listing(idle)}."
