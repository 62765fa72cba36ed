"""Thomas Portegys' figures: averages from the paper, and from the archive at github.com/portegys/Mona."""

from statistics import fmean

from engine.metamaze.regimes import Regime
from engine.studies.metamaze.config import Size

SIZES = [Size(doors, rooms) for doors in (3, 5) for rooms in (5, 10, 15)]

# Percent of all test trials passed, for each of SIZES and then over them all. These are the data behind the
# paper's Figures 8 to 13. Plain Q-learning at the last size covers 16 mazes; the files taken for modular
# Elman carry no label.
_SUCCESS: dict[tuple[str, Regime], tuple[float, ...]] = {
    ("elman", "plain"): (100, 100, 100, 100, 100, 97.9, 99.6),
    ("elman", "context"): (88.1, 56.5, 54.0, 76.6, 46.3, 38.6, 54.5),
    ("elman", "modular"): (23.7, 22.7, 27.6, 15.2, 14.0, 14.9, 18.1),
    ("lstm", "plain"): (100, 100, 99.1, 100, 99.3, 95.1, 98.8),
    ("lstm", "context"): (73.5, 81.9, 84.5, 91.6, 91.1, 77.4, 84.3),
    ("lstm", "modular"): (6.8, 3.1, 6.6, 5.7, 2.5, 1.9, 3.7),
    ("mona", "plain"): (100, 99.9, 100, 100, 98.1, 94.8, 98.8),
    ("mona", "context"): (100, 93.2, 83.6, 99.8, 88.3, 79.5, 90.7),
    ("mona", "modular"): (98.4, 96.2, 96.9, 95.3, 92.7, 92.7, 95.4),
    ("qlearning", "plain"): (70.8, 14.6, 29.6, 52.2, 19.7, 16.1, 36.1),
    ("qlearning", "context"): (8.0, 1.5, 3.3, 2.1, 0.9, 0.8, 2.8),
}

# Mean paths a maze and mean path length. The paper's tables and the archived mazes only partly agree.
PAPER_PATHS = dict(zip(SIZES, (1.46, 1.62, 2.36, 1.76, 3.34, 3.62), strict=True))
PAPER_LENGTHS = dict(zip(SIZES, (3.96, 6.62, 6.28, 3.93, 5.65, 6.16), strict=True))
ARCHIVE_PATHS = dict(zip(SIZES, (1.46, 3.20, 2.32, 1.76, 3.06, 2.88), strict=True))
ARCHIVE_LENGTHS = dict(zip(SIZES, (3.96, 6.29, 7.03, 3.64, 5.66, 6.36), strict=True))


def archived_success(learner: str, regime: Regime, sizes: list[Size]) -> float | None:
    """The author's figure over these sizes, if they are all his."""
    if not (figures := _SUCCESS.get((learner, regime))) or not sizes or not set(sizes) <= set(SIZES):
        return None
    return float(figures[-1]) if sizes == SIZES else pooled_archive(learner, regime, sizes)


def pooled_archive(learner: str, regime: Regime, sizes: list[Size]) -> float:
    """Sizes count by their trials: for networks one a path and door, for the others a set number."""

    def trials(size: Size) -> float:
        if learner in ("elman", "lstm"):
            return ARCHIVE_PATHS[size] * (1 if regime == "plain" else size.doors)
        return 16 if (learner, regime, size) == ("qlearning", "plain", SIZES[-1]) else 50

    figures = [_SUCCESS[learner, regime][SIZES.index(size)] for size in sizes]
    return round(fmean(figures, list(map(trials, sizes))), 1)


def paper_figure(regime: Regime, doors: int) -> int | None:
    """The number of the paper's figure for a regime and door count."""
    return {"plain": 8, "context": 10, "modular": 12}[regime] + (doors == 5) if doors in (3, 5) else None
