"""A comparison as tables: one to read or print, and one with every number."""

from collections.abc import Callable

from engine.studies.comparing import Difference, Verdict
from engine.studies.comparison.comparison import Comparison
from engine.studies.latex import latex_table
from engine.studies.study import Cell, Summary

COLUMNS = (
    *("group", "results", "failed_runs", "unfinished_runs", "mean", "margin"),
    *("pairs", "difference", "low", "high", "effect", "p", "holm_p"),
    *("welch_p", "confidence", "verdict", "results_needed", "reference"),
)


def summary_of(comparison: Comparison) -> Summary:
    columns = "Group", "Verdict", "Results", "Mean (95% interval)", "Difference", "Its interval", "Holm p"
    rows, remarks = [], [comparison.method]
    for line in comparison.lines:
        entry, tested = line.entry, line.cells[:3] if line.difference else ["", "", ""]
        rows.append(
            [line.name, line.verdict, f"{len(entry.sample.values):,}", str(line.mean or "–"), *tested]
        )
        if entry.failed or entry.unfinished:
            remarks.append(f"Runs missing for {line.name}: {entry.failed + entry.unfinished}.")
    if len(comparison.lines) < len(comparison.offered):
        remarks.append(f"These are {len(comparison.lines)} of {len(comparison.offered)} groups.")
    return Summary(comparison.finding(), remarks, columns, rows)


def as_latex(comparison: Comparison) -> str:
    summary = summary_of(comparison)
    caption = " ".join([f"{comparison.measure.title}.", summary.finding, *summary.remarks])
    return latex_table(caption, summary.columns, summary.rows, text_columns=2)


def csv_lines(comparison: Comparison, guarded: Callable[[str], str] = str) -> list[list[Cell]]:
    """`guarded` is applied to users' words."""
    lines = []
    for line in comparison.lines:
        entry, mean = line.entry, line.mean
        cells: list[Cell] = [guarded(line.name), len(entry.sample.values), entry.failed, entry.unfinished]
        cells += [mean.mean, mean.margin] if mean else [None, None]
        if line.difference and line.reference:
            cells += [*_test_cells(line.difference), guarded(comparison.names[line.reference.key])]
        lines.append(cells + [None] * (len(COLUMNS) - len(cells)))
    return lines


def _test_cells(gap: Difference) -> list[Cell]:
    contrast, judgement = gap.contrast, gap.judgement
    return [
        *(len(contrast.ours) if contrast.is_paired else 0, gap.size, *(gap.interval or (None, None))),
        *(contrast.effect, contrast.test.permutation_p(), judgement.holm_p),
        contrast.test.student_p() if contrast.test.has_unequal_sizes else None,
        1 - judgement.level if gap.interval else None,
        str(gap.verdict),
        gap.needed if gap.verdict == Verdict.TOO_FEW else None,
    ]
