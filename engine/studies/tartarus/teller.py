"""What Teller reported, and how a set of champions compares with it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from engine.studies.statistics import Curve, Estimate, estimate
from engine.studies.study import Summary
from engine.studies.tartarus.runs import ChampionRecord
from engine.tartarus.settings import AgentType


class Agent(NamedTuple):
    label: str
    about: str
    published: float | None


# The paper's figure is lost from our copy. Its prose gives "about half a point" for the reactive agent,
# "almost twice" that but under one point for the random agent, and factors of 6 and 8.5 for the others.
AGENTS: dict[AgentType, Agent] = {
    "reactive": Agent("Reactive", "Sees its eight neighbouring squares and remembers nothing.", 0.5),
    "random": Agent("Random", "Remembers nothing either, but can throw dice to get unstuck.", 0.95),
    "memory": Agent("Memory", "Can read and write a row of memory cells.", 3.0),
    "memory-adf": Agent("Memory + ADF", "Has memory, and evolves a subroutine of its own as well.", 4.25),
    "controller": Agent(
        "Controller", "A table from its state and view to an action and the next state.", None
    ),
}
CLOSE_TO_PUBLISHED = 0.2  # Values read from prose are no more exact than this share.


def summarise(champions: Mapping[AgentType, Sequence[ChampionRecord]], like_tellers: bool) -> Summary:
    agents = [agent for agent in AGENTS if agent in champions]
    true = {agent: estimate([best.true_score for best in champions[agent]]) for agent in agents}
    fitness = {agent: estimate([best.best_fitness for best in champions[agent]]) for agent in agents}
    columns = (
        "Agent",
        "Runs",
        "True score",
        "Best fitness",
        "Teller's best fitness",
        "Nodes or states" if "controller" in agents else "Nodes",
    )
    rows = [
        (
            AGENTS[agent].label,
            str(len(champions[agent])),
            str(true[agent]),
            str(fitness[agent]),
            f"about {published:g}" if (published := AGENTS[agent].published) else "–",
            f"{fmean(best.size for best in champions[agent]):.0f}",
        )
        for agent in agents
    ]
    if not agents:
        return Summary("No run has finished yet.", [], columns, rows)
    remarks = [*_differences(fitness)] if like_tellers else [_OTHER_SETTINGS]
    return Summary(
        _finding(true),
        [*remarks, *_luck_effect(true), *_adf_effect(true), *_training(champions.get("controller", []))],
        columns,
        rows,
    )


_OTHER_SETTINGS = (
    "Teller's values are for 80 generations of GP, a 6×6 board, 6 boxes, 80 steps and 20 memory cells. "
    "These settings differ, so the two cannot be compared directly."
)


def _finding(true: Mapping[AgentType, Estimate]) -> str:
    leader = max(true, key=lambda agent: true[agent].mean)
    if "memory" in true and "reactive" in true and true["reactive"].mean > 0:
        memory, reactive = true["memory"].mean, true["reactive"].mean
        return (
            f"Agents with memory scored {memory:.2f} points a board, "
            f"{memory / reactive:.1f} times the {reactive:.2f} of agents that only react."
        )
    lead = "scored" if len(true) == 1 else "scored highest:"
    return f"{AGENTS[leader].label} agents {lead} {true[leader].mean:.2f} points a board."


def _differences(fitness: Mapping[AgentType, Estimate]) -> Iterator[str]:
    for agent, ours in fitness.items():
        label, _, published = AGENTS[agent]
        if published is None:
            continue
        if abs(ours.mean - published) <= CLOSE_TO_PUBLISHED * published:
            verdict = "close to"
        else:
            verdict = "above" if ours.mean > published else "below"
            if ours.margin is None or abs(ours.mean - published) <= ours.margin:
                verdict += " (though not clearly)"
        yield f"{label} agents reached a best fitness of {ours.mean:.2f}, {verdict} Teller's {published:g}."


def _training(controllers: Sequence[ChampionRecord]) -> Iterator[str]:
    if held_out := [best.held_out_score for best in controllers if best.held_out_score is not None]:
        yield f"Controllers were trained on half of the layouts, and score {estimate(held_out)} on the rest."
    elif controllers:
        yield "Controllers were trained on the very starts that they are scored on."


def _luck_effect(true: Mapping[AgentType, Estimate]) -> Iterator[str]:
    if "memory" in true and "random" in true and true["random"].mean > 0:
        ratio = true["memory"].mean / true["random"].mean
        yield (
            "In the paper, memory beats dice about threefold. "
            f"Here memory agents' true score is {ratio:.1f} times the random agents'."
        )


def _adf_effect(true: Mapping[AgentType, Estimate]) -> Iterator[str]:
    if "memory" not in true or "memory-adf" not in true:
        return
    plain, adf = true["memory"], true["memory-adf"]
    if plain.margin is None or adf.margin is None:
        return
    gain = adf.mean - plain.mean
    if abs(gain) <= (plain.margin**2 + adf.margin**2) ** 0.5:
        verdict = "made no clear difference"
    else:
        verdict = "helped" if gain > 0 else "hurt"
    yield f"Teller found the ADF very useful. Here it {verdict} ({gain:+.2f} in true score)."


def memory_takeover(shares: Mapping[AgentType, Curve]) -> Iterator[str]:
    """Test the claim that memory users take over, on curves of the share that uses memory."""
    for agent, (generations, share, *_) in shares.items():
        if agent not in ("memory", "memory-adf"):
            continue
        course = f"{share[0]:.0%} used memory at first and {share[-1]:.0%} in generation {generations[-1]}"
        if share[-1] > 0.5:
            since = generations[np.flatnonzero(share <= 0.5).max(initial=-1) + 1]
            yield f"{AGENTS[agent].label}: {course}; they were the majority from generation {since} on."
        else:
            yield f"{AGENTS[agent].label}: {course}, so they have not taken over."
