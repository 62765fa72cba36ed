"""What a metamaze experiment found, in words, and how it compares with the author's archived results."""

from collections.abc import Iterator
from statistics import median_low

from engine.metamaze.regimes import REGIMES, Regime
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.published import archived_success
from engine.studies.metamaze.results import Results, success
from engine.studies.study import Summary
from engine.studies.words import listing

MASTERY = 90  # Percent of test trials.
NOTABLE_GAP = 10  # Percentage points.
SITUATIONS: dict[Regime, str] = {
    "plain": "In plain mazes",
    "context": "When a door must be remembered",
    "modular": "When maze and doors are taught apart",
}


def full_label(config: MetamazeConfig, name: str) -> str:
    learner = config.learner(name)
    return f"{learner.label} ({learner.variant})" if learner.variant else learner.label


def summarise(results: Results) -> Summary:
    config, taught = results.config, results.taught
    if not taught:
        return Summary("No learner has been tested yet.", [], [], [])
    regimes = [regime for regime in config.regimes if any(regime == each for _, each in taught)]
    finding = " ".join(_masters(results, regime, regime == regimes[0]) for regime in regimes)
    rows = [
        [full_label(config, name), *(_cell(results, name, regime) for regime in regimes)]
        for name in dict.fromkeys(name for name, _ in taught)
    ]
    columns = ["Learner", *(f"{REGIMES[regime]}, %" for regime in regimes)]
    return Summary(finding, list(_remarks(results)), columns, rows)


def _masters(results: Results, regime: Regime, opening: bool) -> str:
    scores = {
        results.config.learner(name).label: results.success(name, regime).success
        for name, each in results.taught
        if each == regime
    }
    masters = [label for label, score in scores.items() if score >= MASTERY]
    several = len(masters) > 1
    if opening:
        verb = f"{'pass' if several else 'passes'} at least {MASTERY}% of the trials"
    else:
        verb = "do" if several else "does"
    if masters:
        only = "only " if not several and len(scores) > 1 else ""
        return f"{SITUATIONS[regime]}, {only}{listing(masters)} {verb}."
    best = max(scores, key=scores.__getitem__)
    return f"{SITUATIONS[regime]}, no learner {verb}: {best} reaches {int(scores[best])}%."


def _cell(results: Results, learner: str, regime: Regime) -> str:
    if not (sizes := results.sizes_of(learner, regime)):
        return "–"
    authors = archived_success(learner, regime, sizes)
    ours = f"{results.success(learner, regime).success:.1f}"
    return ours if authors is None else f"{ours} (Portegys {authors:.1f})"


def entry_room_remark(config: MetamazeConfig) -> str:
    """Which learners' modular door trials showed the entry room."""
    names = config.learners_in("modular")
    shown = [config.learner(name).label for name in names if config.shows_entry(name)]
    spared = [config.learner(name).label for name in names if not config.shows_entry(name)]
    if shown and spared:
        who = f"included the entry room for {listing(shown)} but not for {listing(spared)}, an unequal lesson"
    else:
        who = f"{'included' if shown else 'left out'} the entry room for every learner"
    return f"Modular door trials {who}{', as in the original study' * (config.entry_room == 'original')}."


def forgetting(results: Results) -> str:
    """Success in context on the shorter and the longer half of the paths, for each learner."""
    learners = [name for name, regime in results.taught if regime == "context"]
    tallies = {name: results.length_tallies(name, "context") for name in learners}
    if not tallies:
        return ""
    first = tallies[learners[0]]
    middle = median_low(length for length, mazes in first.items() for _ in mazes)
    halves = {}
    for name, by_length in tallies.items():
        short = [score for length, mazes in by_length.items() if length <= middle for score in mazes]
        long = [score for length, mazes in by_length.items() if length > middle for score in mazes]
        if short and long:
            halves[results.config.learner(name).label] = success(short).success, success(long).success
    if not halves:
        return ""
    worst = max(halves, key=lambda label: halves[label][0] - halves[label][1])
    shorter, longer = halves.pop(worst)
    others = [f"{label} {pair[0]:.0f}% and {pair[1]:.0f}%" for label, pair in halves.items()]
    return (
        f"{SITUATIONS['context']}, {worst} passes {shorter:.0f}% of the trials on paths of up to {middle} "
        f"rooms, and {longer:.0f}% on longer ones." + f" The others: {'; '.join(others)}." * bool(others)
    )


def _remarks(results: Results) -> Iterator[str]:
    config, gaps = results.config, []
    for name, regime in results.taught:
        authors = archived_success(name, regime, results.sizes_of(name, regime))
        ours = results.success(name, regime).success
        if authors is not None and abs(ours - authors) > NOTABLE_GAP:
            gaps.append(f"{config.learner(name).label} {regime} ({ours:.0f}% here, {authors:.0f}% there)")
    if gaps:
        yield f"More than {NOTABLE_GAP} points from Portegys' archived results: {listing(gaps)}."
    if any(regime == "modular" for _, regime in results.taught):
        yield entry_room_remark(config)
    started = {condition.size for condition in results.trainings}  # Their discovery is over.
    for size, wanted in config.sizes.items():
        if size in started and (found := len(results.mazes[size])) < wanted:
            yield f"With {size}, only {found} of the {wanted} mazes wanted could be solved."
