"""What the arena found. Tallies and horizons describe the runs; only tests say that learners differ."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from engine.studies.arena.horizon import courses
from engine.studies.arena.matrix import Standing, TaskRow, ceiling_of
from engine.studies.arena.published import DIGITS, POPGYM_STEPS
from engine.studies.comparing import Contrast, compare
from engine.studies.findings import finding
from engine.studies.study import Summary
from engine.words import counted, figure, listing, roughly

MOST_TESTED_IN_HEADLINE = 2  # Tasks. More get a tally, and their tests are in the remarks.
MOST_COURSES_IN_HEADLINE = 4
MOST_TESTS = 12  # Past this, each task's best learner meets only the next best, and the best baseline.
COLUMNS = ("Learner", "Runs", "True score", "Steps in training", "Size")


def summarise(matrix: Sequence[TaskRow]) -> Summary:
    rows = [row for row in matrix if row.ranked]
    tests, along = tested(rows), courses(matrix)
    if len(matrix) > 1 and all(row.published for row in matrix):
        headline = [beside_popgym(rows)]
    elif along:
        headline = [course.longest() for course in along[:MOST_COURSES_IN_HEADLINE]]
    else:
        headline = [tally(rows)] * (len(matrix) > MOST_TESTED_IN_HEADLINE)
    if not any(headline):
        headline = [own.pop(0) for own in tests[:MOST_TESTED_IN_HEADLINE]]
    remarks = [course.in_full() for course in along]
    for row, own in zip(rows, tests, strict=True):
        remarks += [*own, against_published(row, max(row.ranked, key=lambda each: each.middle))]
    lines = [_line(row, each) for row in rows for each in row.standings if each.results]
    said = " ".join(filter(None, headline)) or "No run has finished yet."
    return Summary(said, list(filter(None, remarks)), COLUMNS, lines)


def tested(rows: Sequence[TaskRow]) -> list[list[str]]:
    """For each task with results, its best learner against others. Tasks never meet in a test."""
    ranked = [row.ranked for row in rows]
    rivals = [others for _, *others in ranked]
    if sum(map(len, rivals)) > MOST_TESTS:
        rivals = [
            [each for each in others if each is others[0] or each is row.baseline]
            for row, others in zip(rows, rivals, strict=True)
        ]
    meetings = list(zip(rows, (own[0] for own in ranked), rivals, strict=True))
    contrasts = [Contrast.of(best.sample, other.sample) for _, best, others in meetings for other in others]
    differences = iter(compare(contrasts, sum(math.comb(len(own), 2) for own in ranked)))
    return [
        [
            finding(best.learner.label, f"{each.learner.label} in {row.label}", next(differences))
            for each in others
        ]
        or [alone(row, best)]
        for row, best, others in meetings
    ]


def alone(row: TaskRow, standing: Standing) -> str:
    score, runs = standing.sample.estimate.figure, counted(len(standing.results), "run")
    return f"{standing.learner.label} scores {score} in {row.label}, over {runs}."


def placing(row: TaskRow, standing: Standing) -> list[str]:
    """Sentences on one learner: its score, and then how that stands to the best baseline and to POPGym's."""
    if not standing.results:
        return ["No run has finished yet."]
    said, ceiling = [alone(row, standing)], ceiling_of(row.task.world)
    if ceiling:
        most = figure(ceiling.score, standing.mean)
        said[0] += f" The best possible is {most}." if ceiling.is_reachable else f" No agent can pass {most}."
    if (baseline := row.baseline) and not standing.is_baseline:
        among = sum(each.is_baseline for each in row.ranked)
        (difference,) = compare([Contrast.of(standing.sample, baseline.sample)], among)
        said.append(
            finding(standing.learner.label, f"the best baseline, {baseline.learner.label}", difference)
        )
    known = [
        f"{name} scores {figure(score, standing.mean)}." for name, score in row.task.world.yardsticks.items()
    ]
    return list(filter(None, [*said, against_published(row, standing), " ".join(known)]))


def tally(rows: Sequence[TaskRow]) -> str:
    """How many tasks each learner masters. Blank if no task with results has a mark of mastery."""
    if not (rows := [row for row in rows if row.ranked and row.mastery_mark is not None]):
        return ""
    if not (counts := Counter(each.learner.label for row in rows for each in row.masters)):
        return f"No learner masters {listing([row.label for row in rows], 'or', most=4)}."
    equals = defaultdict(list)
    for name, count in counts.most_common():
        equals[count].append(name)
    clauses = [
        f"{names[0]} masters {count}" if len(names) == 1 else f"{listing(names)} master {count} each"
        for count, names in equals.items()
    ]
    left = listing([row.task.label for row in rows if not row.masters], "or", most=4)
    said = f"Of {counted(len(rows), 'task')}, {'; '.join(clauses)}."
    return said + (left and f" No learner masters {left}.") + _ladders(rows)


def beside_popgym(rows: Sequence[TaskRow]) -> str:
    """Blank if none of POPGym's tasks has a result."""
    gaps = [
        round(max(each.middle for each in row.ranked), DIGITS) - row.published.score
        for row in rows
        if row.published and row.ranked
    ]
    if not gaps:
        return ""
    sides = Counter("above" if gap > 0 else "below" if gap < 0 else "level" for gap in gaps)
    where = listing([f"{side} on {sides[side]}" for side in ("above", "level", "below") if sides[side]])
    opening = f"Against the best published scores of POPGym's own baselines on {counted(len(gaps), 'task')}"
    return f"{opening}, the middle run of the best learner here is {where}.{_ladders(rows)}"


def against_published(row: TaskRow, standing: Standing) -> str:
    if not (published := row.published):
        return ""
    score = figure(standing.middle, published.score, *row.task.world.score_range)
    ours = f"the middle run of {standing.learner.label} scores {score}"
    return (
        f"In {row.label}, {ours}, and the median run took {roughly(standing.steps)} steps. "
        f"POPGym calls the task {published.task}, and the best of its own baselines is published as "
        f"{published.score:.{DIGITS}f}, after {roughly(POPGYM_STEPS)} steps."
    )


def _ladders(rows: Sequence[TaskRow]) -> str:
    worlds = listing(list(dict.fromkeys(row.task.world.title() for row in rows if row.used_ladder)))
    return worlds and f" In {worlds}, learners climbed a ladder of easier settings."


def _line(row: TaskRow, standing: Standing) -> Sequence[str]:
    efforts = zip(*((each.steps, each.size) for each in standing.results), strict=True)
    label, runs = f"{standing.learner.label} in {row.label}", f"{len(standing.results):,}"
    return label, runs, str(standing.sample.estimate), *(f"{fmean(each):,.0f}" for each in efforts)
