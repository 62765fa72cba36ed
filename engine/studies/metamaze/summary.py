"""What a metamaze experiment found, in words, and how it compares with the author's archived results."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import median_low

from engine.metamaze.regimes import REGIMES, Regime
from engine.studies.comparing import Contrast, Difference, Sample, Verdict, compare
from engine.studies.findings import finding, relation
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.published import archived_success
from engine.studies.metamaze.results import Results
from engine.studies.study import Summary
from engine.words import counted, figure, listing, percent

MASTERY = 90  # Percent of test trials.
NOTABLE_GAP = 10  # Percentage points.
SITUATIONS: dict[Regime, str] = {
    "plain": "In plain mazes",
    "context": "When a door must be remembered",
    "modular": "When maze and doors are taught apart",
}
Samples = Mapping[tuple[str, Regime], Sample]  # By learner and regime.


def full_label(config: MetamazeConfig, name: str) -> str:
    learner = config.learner(name)
    return f"{learner.label} ({learner.variant})" if learner.variant else learner.label


def summarise(results: Results, samples: Samples) -> Summary:
    config, taught = results.config, results.taught
    if not taught:
        return Summary("No learner has been tested yet.", [], [], [])
    regimes = [regime for regime in config.regimes if any(regime == each for _, each in taught)]
    rows = [
        [full_label(config, name), *(_cell(results, name, regime) for regime in regimes)]
        for name in dict.fromkeys(name for name, _ in taught)
    ]
    columns = ["Learner", *(f"{REGIMES[regime]}, % of all trials" for regime in regimes)]
    return Summary(" ".join(_headline(results, samples, regimes)), list(_remarks(results)), columns, rows)


def _headline(results: Results, samples: Samples, regimes: Sequence[Regime]) -> Iterator[str]:
    """For each regime, those that master it or else the best, and how sure their lead over the next is."""
    scores = {
        regime: {
            name: results.success(name, regime).success for name, each in results.taught if each == regime
        }
        for regime in regimes
    }
    leaders, followers, contrasts = {}, {}, []
    for regime, own in scores.items():
        leaders[regime] = [name for name in own if own[name] >= min(MASTERY, max(own.values()))]
        followers[regime] = max(
            (name for name in own if name not in leaders[regime]), key=own.__getitem__, default=""
        )
        if follower := followers[regime]:
            contrasts += [
                Contrast.of(samples[follower, regime], samples[name, regime]) for name in leaders[regime]
            ]
    differences = iter(compare(contrasts, sum(math.comb(len(own), 2) for own in scores.values())))
    for regime, own in scores.items():
        names, least = leaders[regime], min(own[name] for name in leaders[regime])
        who = listing([full_label(results.config, name) for name in names])
        passed = f"at least {MASTERY}%" if least >= MASTERY and len(names) > 1 else f"{_score(least, own)}%"
        verb = "passes" if len(names) == 1 else "pass" if least >= MASTERY else "tie at"
        sentence = (
            f"{SITUATIONS[regime]}, {who} {verb} {passed}{' of the trials' if regime == regimes[0] else ''}"
        )
        if follower := followers[regime]:
            behind = _weakest(list(islice(differences, len(names))))
            sentence += (
                f"; next is {full_label(results.config, follower)} at {_score(own[follower], own)}%, {behind}"
            )
        yield f"{sentence}."


def _score(value: float, rivals: Mapping[str, float]) -> str:
    return percent(value, MASTERY, *rivals.values())


def _weakest(differences: Sequence[Difference]) -> str:
    """It is lower than the leaders only if it is lower than each."""
    doubts = [each for each in differences if each.verdict != Verdict.LOWER]
    if doubts and len(doubts) < len(differences):
        return "clearly lower than only some of them"
    if doubts and doubts[0].verdict in (
        Verdict.HIGHER,
        Verdict.SAME,
    ):  # Pooling weighs mazes by their trials.
        return f"though {relation(doubts[0])} maze by maze"
    return relation((doubts or differences)[0])


def _cell(results: Results, learner: str, regime: Regime) -> str:
    if not (sizes := results.sizes_of(learner, regime)):
        return "–"
    authors = archived_success(learner, regime, sizes)
    rivals = {name: results.success(name, regime).success for name, each in results.taught if each == regime}
    ours = _score(rivals[learner], rivals)
    return ours if authors is None else f"{ours} (Portegys {authors:.1f})"


def entry_room_remark(config: MetamazeConfig) -> str:
    """Which learners' modular door trials showed the entry room."""
    names = config.learners_in("modular")
    shown = [config.learner(name).label for name in names if config.shows_entry(name)]
    spared = [config.learner(name).label for name in names if not config.shows_entry(name)]
    if shown and spared:
        who = (
            f"included the entry room for {listing(shown)} but not {listing(spared, 'or')}, an unequal lesson"
        )
    elif names:
        who = f"{'included' if shown else 'left out'} the entry room for {listing(shown or spared)}"
    else:
        return ""
    return f"Modular door trials {who}. In the original study only Mona's included it."


def forgetting(results: Results, samples: Samples) -> list[str]:
    """Success in context on the mazes with the shorter and the longer paths, for each learner."""
    lengths = {maze.text: maze.length for mazes in results.mazes.values() for maze in mazes}
    if not lengths:
        return []
    middle, contrasts = median_low(lengths.values()), {}
    for (name, regime), sample in samples.items():
        # A maze that is in the experiment twice counts once.
        scored = [
            (lengths[on], value)
            for on, value in zip(sample.units, sample.values, strict=True)
            if on in lengths
        ]
        long, short = ([value for at, value in scored if (at > middle) == side] for side in (True, False))
        if regime == "context" and long and short:
            contrasts[full_label(results.config, name)] = Contrast.apart(long, short, sample.scale)
    if not contrasts:
        return []
    opening = (
        f"{SITUATIONS['context']}: the mean percent passed in mazes whose paths average over "
        f"{figure(middle, *lengths.values(), digits=1)} rooms, against the others."
    )
    ranked = sorted(
        zip(contrasts, compare(list(contrasts.values())), strict=True), key=lambda each: each[1].size
    )
    return [
        opening,
        *(finding(f"{label} on long paths", f"{label} on short ones", gap) for label, gap in ranked),
    ]


def _remarks(results: Results) -> Iterator[str]:
    config, gaps, has_his = results.config, [], False
    for name, regime in results.taught:
        authors = archived_success(name, regime, results.sizes_of(name, regime))
        ours, has_his = results.success(name, regime).success, has_his or authors is not None
        if authors is not None and abs(ours - authors) > NOTABLE_GAP:
            gaps.append(
                f"{config.learner(name).label} {regime} ({percent(ours)}% here and {authors:.1f}% there)"
            )
    if gaps:
        far = listing(gaps, most=len(gaps))
        yield f"More than {NOTABLE_GAP} points from Portegys' archived results: {far}."
    if any(regime == "modular" for _, regime in results.taught):
        yield entry_room_remark(config)
    started = {treatment.size for treatment in results.trainings}  # Their discovery is over.
    for size, wanted in config.sizes.items():
        if size in started and (found := len(results.mazes.get(size, ()))) < wanted:
            yield f"With {size}, only {found} of the {wanted} mazes wanted could be solved."
    origin = (
        f"This experiment has {counted(len(config.maze_files), 'imported maze')}."
        if config.maze_files
        else "These mazes are newly discovered, with our reconstruction of the study's teacher."
    )
    if has_his:
        yield f"{origin} Portegys' values are for his own 50 mazes of each size, with his settings."
    else:
        yield f"{origin} Portegys has no value for these learners on this set of sizes."
