"""What a metamaze experiment found, in words, and how it compares with the author's archived results."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import median_low

from engine.learners.walkers import BASELINES
from engine.metamaze.regimes import REGIMES, Regime
from engine.studies.comparing import Contrast, Difference, Sample, Verdict, compare
from engine.studies.findings import finding, relation
from engine.studies.metamaze.config import MetamazeConfig
from engine.studies.metamaze.fairness import delay_finding, unseen_findings
from engine.studies.metamaze.results import MASTERY, Results
from engine.studies.study import Summary
from engine.words import counted, figure, listing, percent

NOTABLE_GAP = 10  # Percentage points.
SITUATIONS: dict[Regime, str] = {
    "plain": "In plain mazes",
    "context": "When a door must be remembered",
    "modular": "When maze and doors are taught apart",
}
Samples = Mapping[tuple[str, Regime], Sample]  # By learner and regime.


def summarise(results: Results, samples: Samples) -> Summary:
    config, taught = results.config, results.taught
    if not taught:
        return Summary("No learner has been tested yet.", [], [], [])
    regimes = [regime for regime in config.regimes if any(regime == each for _, each in taught)]
    rows = [
        [config.label(name), *(_cell(results, name, regime) for regime in regimes)]
        for name in dict.fromkeys(name for name, _ in taught)
    ]
    columns = ["Learner", *(f"{REGIMES[regime]}, % of all trials" for regime in regimes)]
    headline = list(
        _delays(results, regimes) if config.has_corridors else _headline(results, samples, regimes)
    )
    remarks = list(_remarks(results))
    if walked := [regime for regime in regimes if results.walkers(regime)]:
        *others, hardest = (unseen_findings(results, regime)[0] for regime in walked)
        headline.append(f"Walking alone{f' after {walked[-1]} training' * (len(regimes) > 1)}, {hardest}")
        remarks += [
            f"Walking alone after {regime} training, {said}"
            for regime, said in zip(walked, others, strict=False)
        ]
        columns += [f"{REGIMES[regime]}, % of unseen instances" for regime in walked]
        rows = _with_unseen(results, rows, walked)
    return Summary(" ".join(headline), remarks, columns, rows)


def _with_unseen(results: Results, rows: list[list[str]], regimes: Sequence[Regime]) -> list[list[str]]:
    """A column more for each regime, and a row for each baseline."""
    scores = [
        {each.label: percent(each.success.success) for each in results.walkers(regime)} for regime in regimes
    ]
    baselines = [[each.label, *["–"] * len(rows[0][1:])] for each in BASELINES.values()]
    return [[*row, *(own.get(row[0], "–") for own in scores)] for row in rows + baselines]


def _delays(results: Results, regimes: Sequence[Regime]) -> Iterator[str]:
    door_counts = sorted({size.doors for size in results.config.sizes})
    for regime in regimes:
        for doors in door_counts:
            among = f", with {counted(doors, 'door')}" * (len(door_counts) > 1)
            yield f"{SITUATIONS[regime]}{among}, {delay_finding(results, regime, doors)}"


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
        who = listing([results.config.label(name) for name in names])
        passed = f"at least {MASTERY}%" if least >= MASTERY and len(names) > 1 else f"{_score(least, own)}%"
        verb = "passes" if len(names) == 1 else "pass" if least >= MASTERY else "tie at"
        sentence = (
            f"{SITUATIONS[regime]}, {who} {verb} {passed}{' of the trials' if regime == regimes[0] else ''}"
        )
        if follower := followers[regime]:
            behind = _weakest(list(islice(differences, len(names))))
            sentence += (
                f"; next is {results.config.label(follower)} at {_score(own[follower], own)}%, {behind}"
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
    if not results.sizes_of(learner, regime):
        return "–"
    authors = results.archived(learner, regime)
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
            contrasts[results.config.label(name)] = Contrast.apart(long, short, sample.scale)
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
        authors = results.archived(name, regime)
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
    yield from _departures(results)
    started = {treatment.size for treatment in results.trainings}  # Their discovery is over.
    for size, wanted in config.sizes.items():
        if size in started and (found := len(results.mazes.get(size, ()))) < wanted:
            yield f"With {size}, only {found} of the {wanted} mazes wanted could be solved."
    if config.has_corridors:
        yield "These mazes are corridors, which Portegys did not try."
        return
    origin = (
        f"This experiment has {counted(len(config.maze_files), 'imported maze')}."
        if config.maze_files
        else "These mazes are newly discovered, with our reconstruction of the study's teacher."
    )
    if has_his:
        yield f"{origin} Portegys' values are for his own 50 mazes of each size, with his settings."
    else:
        yield f"{origin} Portegys has no value for these learners on this set of sizes."


def _departures(results: Results) -> Iterator[str]:
    config = results.config
    if config.padding.rooms and "modular" in config.regimes:
        copies = counted(config.padding.copies, "time")
        yield (
            f"Every learner's modular lessons were padded: each trial was copied {copies}, "
            f"with up to {counted(config.padding.rooms, 'filler room')}. Portegys' were not."
        )
    if config.tuned:
        yield tuning_remark(config)
    if config.unseen:
        tested = {
            (each.size, record.maze) for each, records in results.trainings.items() for record in records
        }
        walked = {(each.size, maze) for each, records in results.unseen.items() for maze in records}
        if left_out := len(tested - walked):
            yield (
                f"No unseen instance was found in {left_out:,} of {counted(len(tested), 'maze')}: "
                "the taught paths solve every instance drawn, or the file gives no chances for the doors."
            )


def tuning_remark(config: MetamazeConfig) -> str:
    who = listing(list(dict.fromkeys(learner.label for _, learner in config.tuned)))
    return (
        f"The tuning budget of {who}, for each regime and size, was "
        f"{counted(config.tuning.candidates, 'setting')} on {counted(config.tuning.mazes, 'maze')} "
        "that no result here comes from."
    )
