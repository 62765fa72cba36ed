"""Chosen groups against their references: their names, tests and finding."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from engine.errors import InputError
from engine.studies import findings
from engine.studies.comparing import Contrast, Difference, Verdict, compare
from engine.studies.comparison.choosing import Choice, choose, like_with_like
from engine.studies.comparison.groups import Entry, Source, entries, names_of, varying
from engine.studies.measures import Measure, chosen_measure, measures_in
from engine.studies.statistics import Estimate
from engine.words import counted, figure, listing, signed

MOST_EXPERIMENTS = 40


class Line(NamedTuple):
    name: str
    entry: Entry
    reference: Entry | None
    difference: Difference | None

    @property
    def mean(self) -> Estimate | None:
        return self.entry.sample.estimate if self.entry.sample.values else None

    @property
    def untested(self) -> str:
        """Why it has no difference, if so."""
        if self.reference is None:
            return "No reference like it"
        if self.reference is self.entry:
            return "Reference"
        ours, theirs = self.entry.sample.scale, self.reference.sample.scale
        if ours.basis != theirs.basis:
            return f"Not tested: another {'top score' if ours.world == theirs.world else 'world'}"
        return "" if self.entry.sample.values and self.reference.sample.values else "No results to test yet"

    @property
    def verdict(self) -> str:
        return self.difference.verdict.capitalize() if self.difference else self.untested

    @property
    def cells(self) -> list[str]:
        """The difference, its interval, p and the kind of test."""
        gap = self.difference
        assert gap
        contrast, p = gap.contrast, gap.judgement.holm_p
        kind = "independent"
        if contrast.is_paired:
            kind = "{}: {} higher, {} equal, {} lower".format(
                counted(len(contrast.ours), contrast.scale.unit), *contrast.tally
            )
        interval = f"{findings.span(gap)} ({findings.confidence(gap)})" if gap.interval else "–"
        if gap.verdict == Verdict.TOO_FEW:
            interval = f"needs {gap.needed} {contrast.scale.unit}s"
        return [signed(gap.size), interval, "< 0.001" if p < 0.001 else figure(p, 0.05, digits=3), kind]


@dataclass
class Comparison:
    offered: list[Entry]
    choice: Choice
    measure: Measure
    measures: Mapping[str, Measure]  # All that could be chosen.
    renamed: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> dict[str, str]:
        first = names_of(self.offered)
        return {key: self.renamed.get(name, "").strip() or name for key, name in first.items()}

    @property
    def method(self) -> str:
        """What the groups are tested against, and how."""
        if (key := self.choice.reference) in self.names:
            against = f"“{self.names[key]}”"
        else:
            part, value = like_with_like(self.choice.groups)[key]
            against = f"the one that differs from it only in having {part} = {value}"
        return f"Each group is tested against {against}, by a permutation test with Holm's correction."

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        return varying(self.offered)

    @cached_property
    def lines(self) -> list[Line]:
        choice = self.choice
        lines = [
            Line(self.names[entry.key], entry, choice.reference_of(entry), None) for entry in choice.groups
        ]
        contrasts = {
            line.entry.key: Contrast.of(line.entry.sample, line.reference.sample)
            for line in lines
            if line.reference and not line.untested
        }
        differences = dict(zip(contrasts, compare(list(contrasts.values())), strict=True))
        return [line._replace(difference=differences.get(line.entry.key)) for line in lines]

    def finding(self) -> str:
        tested = [(line, line.difference) for line in self.lines if line.difference]
        if not tested:
            return self.caveat() or "A comparison needs two groups with results."
        line, gap = max(tested, key=lambda pair: (pair[1].judgement.is_clear, abs(pair[1].size)))
        assert line.reference
        ours, theirs = (
            f"“{name}”" if " · " in name else name for name in (line.name, self.names[line.reference.key])
        )
        verdicts, said = Counter(each.verdict for _, each in tested), findings.finding(ours, theirs, gap)
        if len(tested) > 1:
            tally = listing(
                [f"{verdicts[each]} {words}" for each, words in _TALLIED.items() if verdicts[each]]
            )
            largest = "largest clear gap" if gap.judgement.is_clear else "largest gap"
            said = f"{len(tested)} groups were tested: {tally}. Here is the {largest}. {said}"
        return f"{self.caveat()} {said}".strip()

    def caveat(self) -> str:
        """Comes first, where groups were not set the same task."""
        scales = dict.fromkeys(
            entry.sample.scale
            for line in self.lines
            if line.reference and line.entry.sample.scale != line.reference.sample.scale
            for entry in (line.reference, line.entry)
        )
        if not scales:
            return ""
        said = f"These groups had different tasks: {listing([scale.task for scale in scales], most=4)}."
        if len({scale.world for scale in scales}) > 1:
            said += " Different worlds are not tested against each other."
        elif len(tops := sorted({scale.most for scale in scales})) > 1:
            said += (
                f" Scores out of {listing([f'{top:g}' for top in tops])} are not tested against each other."
            )
        return said


def compared(sources: Sequence[Source], measure: str) -> Comparison:
    """With the usual choice of groups and reference."""
    if not 0 < len(sources) <= MOST_EXPERIMENTS:
        raise InputError(f"a comparison takes from 1 to {MOST_EXPERIMENTS} experiments")
    if len({source.study.config.study for source in sources}) > 1:
        raise InputError("these experiments belong to different studies, whose scores cannot be compared")
    study = next(iter(sources[0].study.conditions().values()))
    if not study.measure:
        raise InputError("an analysis has no groups to compare")
    measures = measures_in(study, [line for each in sources for own in each.results.values() for line in own])
    chosen = chosen_measure(study, measures, measure)
    if not (offered := entries(sources, chosen)):
        raise InputError("this experiment has no groups to compare")
    return Comparison(offered, choose(offered, (), ""), chosen, measures)


_TALLIED = {
    Verdict.HIGHER: "higher",
    Verdict.LOWER: "lower",
    Verdict.SAME: "the same",
    Verdict.UNCLEAR: "not clear",
    Verdict.TOO_FEW: "with too few results",
}
