"""What Teller reported, and how a set of champions compares with it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from engine.agents.kinds import AgentKind
from engine.studies.comparing import Contrast, Verdict, compare
from engine.studies.findings import confidence, finding, relation, span
from engine.studies.searching.work import ChampionRecord
from engine.studies.statistics import Curve, estimate
from engine.studies.study import Group, Scale, Summary
from engine.words import counted, figure


class Published(NamedTuple):
    """A best fitness of Teller's. The paper's figure is lost from our copy, so these come from its prose."""

    value: float
    is_ceiling: bool = False

    def __str__(self) -> str:
        return f"{'under' if self.is_ceiling else 'about'} {self.value:g}"


class Kind(NamedTuple):
    label: str
    about: str
    published: Published | None


# He gives "about half a point" for the reactive agent, "almost twice" that but under one point for the random
# agent, and factors of 6 and 8.5 for the others.
AGENTS: dict[AgentKind, Kind] = {
    "reactive": Kind(
        "Reactive", "Sees its eight neighbouring squares and remembers nothing.", Published(0.5)
    ),
    "random": Kind(
        "Random",
        "Remembers nothing either, but can throw dice to get unstuck.",
        Published(1, is_ceiling=True),
    ),
    "memory": Kind("Memory", "Can read and write a row of memory cells.", Published(3)),
    "memory-adf": Kind(
        "Memory + ADF", "Has memory, and evolves a subroutine of its own as well.", Published(4.25)
    ),
    "controller": Kind(
        "Controller", "A table from its state and view to an action and the next state.", None
    ),
    "blind": Kind("Blind", "Has memory but no senses, so it makes the same moves on every board.", None),
    "memory-random": Kind("Memory + Random", "Has both memory and dice.", None),
    "memory-random-adf": Kind("Memory + Random + ADF", "Has memory, dice and a subroutine.", None),
}
GROUPS: dict[str, Group] = {
    agent: Group(agent, about.label, number, (("Agent", about.label),))
    for number, (agent, about) in enumerate(AGENTS.items())
}
# The pairs that the paper speaks of, its main claim first.
CLAIMS: dict[tuple[AgentKind, AgentKind], str] = {
    ("memory", "reactive"): "Teller found that memory beats reaction sixfold in best fitness",
    ("memory", "random"): "Teller found that memory beats dice about threefold in best fitness",
    ("memory-adf", "memory"): "Teller found that the ADF raises best fitness about 1.4-fold",
}
SENSES: tuple[AgentKind, AgentKind] = "memory", "blind"  # What they add to memory, which he did not ask.
Champions = Mapping[AgentKind, Sequence[ChampionRecord]]


def summarise(champions: Champions, scale: Scale, like_tellers: bool, test_boards: int = 0) -> Summary:
    champions = {agent: champions[agent] for agent in AGENTS if agent in champions}
    true = {agent: [best.true_score for best in own] for agent, own in champions.items()}
    sizes = "Nodes or states" if "controller" in champions else "Nodes"
    columns = "Agent", "Runs", "True score", "Best fitness", "Teller's best fitness", sizes
    rows = [
        (
            AGENTS[agent].label,
            f"{len(own):,}",
            str(estimate(true[agent], 0, scale.top)),
            str(estimate([best.best_fitness for best in own], 0, scale.most)),
            str(AGENTS[agent].published or "–"),
            f"{fmean(best.size for best in own):.0f}",
        )
        for agent, own in champions.items()
    ]
    if not champions:
        return Summary("No run has finished yet.", [], columns, rows)
    headline, *claims = _claims(true, champions, scale)
    beside = _beside_teller(champions, scale) if like_tellers else [_OTHER_SETTINGS]
    held_out = (
        _tested(champions, scale, test_boards)
        if test_boards
        else _training(champions.get("controller", []), scale)
    )
    return Summary(headline, [*claims, *beside, *held_out], columns, rows)


_OTHER_SETTINGS = (
    "Teller's values are for 80 generations of GP, a 6×6 board, 6 boxes, 80 steps and 20 memory cells, "
    "with all his functions and senses, random boards, and the last generation's best as champion. "
    "These settings differ, so the two cannot be compared directly."
)


def _claims(true: Mapping[AgentKind, Sequence[float]], champions: Champions, scale: Scale) -> Iterator[str]:
    """The headline, on the paper's main claim or else the best and the runner-up; then each claim."""
    first, *others = sorted(true, key=lambda agent: -fmean(true[agent]))
    if not others:
        runs = len(true[first])
        over = f"on average over {runs:,} runs" if runs > 1 else "in one run"
        score = figure(fmean(true[first]), 0, scale.top)
        yield f"{AGENTS[first].label} scores {score} points a board, {over}."
        return
    claimed = [pair for pair in CLAIMS if set(pair) <= set(true)]
    is_main = next(iter(CLAIMS)) in claimed
    leaders = next((pair for pair in claimed if set(pair) == {first, others[0]}), (first, others[0]))
    pairs = claimed if is_main else list(dict.fromkeys([leaders, *claimed]))
    senses = [SENSES] if set(SENSES) <= set(true) and set(SENSES) != set(pairs[0]) else []
    pairs = pairs + senses
    contrasts = [Contrast.apart(true[ours], true[theirs], scale) for ours, theirs in pairs]
    differences = compare(contrasts, 0 if is_main else math.comb(len(true), 2))
    said = {
        pair: finding(AGENTS[pair[0]].label, AGENTS[pair[1]].label, difference)
        for pair, difference in zip(pairs, differences, strict=True)
    }
    if is_main and differences[0].verdict == Verdict.HIGHER and (base := fmean(true["reactive"])):
        times = figure(fmean(true["memory"]) / base, 1, digits=1)
        yield f"{said[pairs[0]]} That is {times} times the true score."
    else:
        yield said[pairs[0]]
    yield from (said[pair] for pair in senses)
    for pair in claimed:
        ours, theirs = (fmean(best.best_fitness for best in champions[agent]) for agent in pair)
        ratio = f"; here that ratio is {figure(ours / theirs, 1, digits=1)}" if theirs else ""
        yield f"{CLAIMS[pair]}{ratio}." + (f" True scores: {said[pair]}" if pair != pairs[0] else "")


def _beside_teller(champions: Champions, scale: Scale) -> Iterator[str]:
    known = {agent: published for agent in champions if (published := AGENTS[agent].published)}
    contrasts = [
        Contrast.with_figure([best.best_fitness for best in champions[agent]], published.value, scale)
        for agent, published in known.items()
    ]
    for (agent, published), difference in zip(known.items(), compare(contrasts), strict=True):
        ours = figure(float(difference.contrast.ours.mean()), published.value)
        gap = (
            f" ({confidence(difference)} interval of the gap: {span(difference)})"
            if difference.interval
            else ""
        )
        yield (
            f"{AGENTS[agent].label}: Teller's best fitness is {published}. "
            f"Against {published.value:g}, ours is {ours}, {relation(difference)}{gap}."
        )


def _tested(champions: Champions, scale: Scale, boards: int) -> Iterator[str]:
    for agent, own in champions.items():
        score = estimate([best.held_out_score or 0 for best in own], 0, scale.most)
        yield f"{AGENTS[agent].label} scores {score} on the {counted(boards, 'test board')} placed by hand."


def _training(controllers: Sequence[ChampionRecord], scale: Scale) -> Iterator[str]:
    if held_out := [best.held_out_score for best in controllers if best.held_out_score is not None]:
        score = estimate(held_out, 0, scale.most)
        yield f"Controllers were trained on half of the layouts, and score {score} on the rest."
    elif controllers:
        yield "Controllers were trained on the very starts that they are scored on."


def memory_takeover(shares: Mapping[str, Curve]) -> Iterator[str]:
    """The claim that memory users take over, beside the mean share of the population that uses memory."""
    for agent, (generations, share, *_) in shares.items():
        if not agent.startswith("memory") or not len(share):
            continue
        first, last = (figure(100 * each, 0, 50, 100, digits=0) for each in (share[0], share[-1]))
        course = f"on average, {first}% used memory at first and {last}% in generation {generations[-1]}"
        if share[-1] > 0.5:
            since = generations[np.flatnonzero(share <= 0.5).max(initial=-1) + 1]
            yield f"{GROUPS[agent].label}: {course}; they were the majority from generation {since} on."
        else:
            yield f"{GROUPS[agent].label}: {course}, which is no majority."
