"""Chosen groups against their references: their names, tests, finding and figures."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.studies import findings
from engine.studies.comparing import Contrast, Difference, Verdict, compare
from engine.studies.statistics import Curve, Estimate
from engine.words import counted, figure, listing, signed
from labsite.comparison import figures
from labsite.comparison.choosing import Choice
from labsite.comparison.groups import Entry, varying
from labsite.experiments.charts import Chart, told_apart
from labsite.experiments.study_pages import pages_for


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

    @cached_property
    def names(self) -> dict[str, str]:
        """Each group's name, without the parts that all share."""
        parts = [
            (entry.parts["Experiment"], entry.scope.condition_name, entry.sample.group.label)
            for entry in self.offered
        ]
        varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
        return {
            entry.key: " · ".join(part for part, shown in zip(own, varies, strict=True) if part and shown)
            or own[2]
            for entry, own in zip(self.offered, parts, strict=True)
        }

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

    def curves(self) -> list[tuple[Line, Curve]]:
        pages = pages_for(self.offered[0].scope.experiment.study_name)
        scopes = {entry.scope.path: entry.scope for entry in self.choice.groups}
        found = {path: pages.curves(scope) for path, scope in scopes.items()}
        own = ((line, found[line.entry.scope.path].get(line.entry.sample.group.key)) for line in self.lines)
        return [(line, curve) for line, curve in own if curve]

    def charts(self) -> list[Chart]:
        first = self.offered[0].scope
        series = told_apart(
            [
                (line.name, group.number, (line.entry.scope.path, group.context))
                for line in self.lines
                for group in [line.entry.sample.group]
            ]
        )
        by_key = {line.entry.key: each for line, each in zip(self.lines, series, strict=True)}
        drawn = [(by_key[line.entry.key], curve) for line, curve in self.curves()]
        spread = figures.distributions(
            first.study.measure, series, [line.entry.sample for line in self.lines]
        )
        axes = pages_for(first.experiment.study_name).curve_axes
        return [spread, *([figures.overlaid(drawn, axes)] if drawn else [])]


_TALLIED = {
    Verdict.HIGHER: "higher",
    Verdict.LOWER: "lower",
    Verdict.SAME: "the same",
    Verdict.UNCLEAR: "not clear",
    Verdict.TOO_FEW: "with too few results",
}
