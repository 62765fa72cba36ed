"""The leaderboard: each student's entry and the baselines, in order of score."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from django.contrib.auth.models import User
from django.db.models import Q
from django.urls import reverse

from engine.studies.hidden import RANDOM, about_baseline
from engine.words import counted, listing
from labsite.course.models import Assignment, HandIn, HiddenScore
from labsite.experiments.models import Run

DIGITS = 3  # Scores are shown to so many decimals, and those that read the same tie.


@dataclass
class Line:
    """A baseline or a hand-in."""

    role: Literal["student", "lecturer", "baseline"]
    name: str
    run: Run
    result: HiddenScore | None
    address: str = ""
    about: str = ""
    hand_in: HandIn | None = None
    counts: bool = True
    rank: int | None = None  # Among students.
    is_tied: bool = False

    @property
    def score(self) -> float:
        assert self.result
        return round(self.result.score, DIGITS) + 0

    @property
    def figure(self) -> str:
        assert self.result
        return f"{self.score:,.{DIGITS}f} ± {self.result.margin:,.{DIGITS}f}".replace("-", "−")


class Standings:
    """All that is known of an assignment. What a student may see of it is for the page to choose."""

    def __init__(self, assignment: Assignment) -> None:
        scoring = assignment.scoring_id
        stored = HiddenScore.objects.filter(Q(run__experiment=scoring) | Q(run__experiment__parent=scoring))
        results = {each.run_id: each for each in stored.defer("found")}
        self.baselines = [
            _baseline(assignment, run, results.get(run.pk)) for run in Run.objects.filter(experiment=scoring)
        ]
        self.histories: dict[int, list[Line]] = defaultdict(list)  # By student, oldest first.
        for each in assignment.hand_ins.select_related("student", "run").defer("text", "config"):
            self.histories[each.student_id].append(_handed_in(each, results.get(each.run_id)))
        self.histories = dict(self.histories)
        self.entries = {student: _entry(history) for student, history in self.histories.items()}
        _rank(self.scored_students)

    @cached_property
    def scored_students(self) -> list[Line]:
        return [line for line in self.entries.values() if line.role == "student" and line.result]

    @cached_property
    def board(self) -> list[Line]:
        """The best first, then those that wait. Equals are in the order in which they were handed in."""
        lines = [line for line in (*self.entries.values(), *self.baselines) if line.counts]
        return sorted(
            lines,
            key=lambda line: (not line.result, line.result and -line.score, not line.hand_in, line.run.pk),
        )

    @property
    def is_scoring(self) -> bool:
        return any(line.run.is_active for line in self.board)

    @property
    def episodes(self) -> int:
        return next((line.result.episodes for line in self.board if line.result), 0)

    def roster(self) -> Iterator[tuple[User, Line | None]]:
        """Every student, with their entry. One who is suspended is left out unless they handed in."""
        students = User.objects.filter(Q(is_active=True) | Q(pk__in=self.entries), is_superuser=False)
        for student in sorted(students, key=lambda student: student.username.casefold()):
            yield student, self.entries.get(student.pk)

    @property
    def finding(self) -> str:
        """It gives the figures, and claims no difference: near scores are within each other's margins."""
        if not (entries := self.scored_students):
            return ""
        best = max(entries, key=lambda line: line.score)
        if (sharing := sum(line.rank == 1 for line in entries)) > 1:
            words = f"Of {len(entries)} entries, {sharing} tie for the top score, {best.figure}."
        elif len(entries) > 1:
            words = f"The top score of {len(entries)} entries is {best.figure}."
        else:
            words = f"The only entry scores {best.figure}."
        if not all(line.result for line in self.baselines):
            return words
        top = max(self.baselines, key=lambda line: line.score)
        names = [line.name for line in self.baselines if line.score == top.score]
        which = "The best baseline" if len(names) == 1 else f"The best {counted(len(names), 'baseline')}"
        return f"{words} {which}, {listing(names)}, score{'s' * (len(names) == 1)} {top.figure}."


def _baseline(assignment: Assignment, run: Run, result: HiddenScore | None) -> Line:
    address = reverse("baseline", args=[assignment.pk, run.key]) if result and run.key != RANDOM else ""
    return Line(
        "baseline", run.title, run, result, address, about_baseline(assignment.hidden.entrant(run.key))
    )


def _handed_in(hand_in: HandIn, result: HiddenScore | None) -> Line:
    student = hand_in.student
    return Line(
        "lecturer" if student.is_superuser else "student",
        student.username,
        hand_in.run,
        result,
        hand_in.get_absolute_url(),
        hand_in=hand_in,
        counts=False,
    )


def _entry(history: Sequence[Line]) -> Line:
    """The last hand-in counts, unless it could not be scored. If none could, the last stands for them."""
    for line in reversed(history):
        if line.hand_in and not line.hand_in.has_failed:
            line.counts = True
            return line
    return history[-1]


def _rank(lines: Sequence[Line]) -> None:
    """Equals share a place, and the next places are left out: 1, 2, 2, 4."""
    having = Counter(line.score for line in lines)
    for line in lines:
        line.rank = 1 + sum(count for score, count in having.items() if score > line.score)
        line.is_tied = having[line.score] > 1
