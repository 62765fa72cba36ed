"""Walks through unseen instances: the links to them, their figure, and the replay of one."""

from collections.abc import Sequence
from typing import Any

from engine.inside.replay import played
from engine.learners.walkers import BASELINES, rote_walker
from engine.metamaze.maze import Maze
from engine.metamaze.regimes import REGIMES, Regime
from engine.metamaze.world import Instances
from engine.playing.agent import Agent
from engine.playing.rollout import damaged_scores, rollout
from engine.studies.metamaze.fairness import unseen_findings
from engine.studies.metamaze.results import Results
from engine.studies.metamaze.runs import Treatment
from engine.studies.metamaze.walks import UnseenRecord
from engine.words import counted
from labsite.experiments.charts import Chart, axes
from labsite.experiments.scope import Scope
from labsite.metamaze.drawing import draw_trial
from labsite.metamaze.figures import PERCENT, averages_caption, bar, series_of
from labsite.metamaze.trials import TrialLink


def walk_links(scope: Scope, treatment: Treatment, record: UnseenRecord) -> list[TrialLink]:
    url = scope.url("maze-replay", treatment.run_key(record.maze), record.maze, 0)
    return [
        TrialLink(number, f"unseen instance {number}", int(mark == "1"), 1, f"{url}?unseen={number}")
        for number, mark in enumerate(record.walks)
    ]


def unseen_part(scope: Scope, results: Results, regime: Regime) -> dict[str, Any]:
    """A regime's part of the experiment's page."""
    first_walks: dict[str, str] = {}
    for treatment, records in results.unseen.items():
        if (
            treatment.regime == regime
            and (label := results.config.learner(treatment.learner).label) not in first_walks
        ):
            first_walks[label] = walk_links(scope, treatment, next(iter(records.values())))[0].url
    chart, findings = unseen_chart(results, regime), unseen_findings(results, regime)
    return {
        "name": regime,
        "chart": chart,
        "findings": findings[1:],
        "replays": first_walks,
    }


def unseen_chart(results: Results, regime: Regime) -> Chart:
    """Its rows are the same from the start, since a figure is updated in place."""
    config, walkers = results.config, results.walkers(regime)
    labels = [*map(config.label, config.learners_in(regime)), *(each.label for each in BASELINES.values())]
    traces = []
    for walker in walkers:
        colour = series_of(results, walker.key).colour if walker.key in config.learners else "var(--edge)"
        traces.append(bar(walker.label, colour, labels.index(walker.label), walker.success))
    rows = {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [len(labels) - 0.4, -0.6]}
    layout = axes(
        "Instances solved, %",
        "Walker",
        PERCENT | {"range": [0, 104]},
        rows | {"showgrid": False, "zeroline": False},
    )
    caption = averages_caption("per-maze", [each.success.mazes for each in walkers], "bar", traces)
    return Chart(
        f"unseen-{regime}",
        f"{REGIMES[regime]}, in unseen instances",
        f"{caption} The best possible, with every door's state known, is 100%.",
        "unseen",
        traces,
        layout | {"barmode": "overlay"},
    )


def walk_context(label: str, walker: Agent, start: Instances) -> dict[str, Any]:
    world, game = start.world, played(label, walker, start)
    spare = range(world.doors, max(game["actions"]) + 1)
    game["names"]["actions"] += [f"output {output}, which is no door" for output in spare]
    taught = rollout(rote_walker(world), start).actions[0].tolist()
    return {
        "replay": {"games": [game]},
        "drawing": draw_trial(world.maze, None, None if world.regime == "plain" else int(start.doors[0])),
        "verdict": _verdict(label, game, world.maze, int(start.doors[0])),
        "taught_steps": taught.index(world.doors),
        "baselines": [
            (each, damaged_scores(each.walker(world), start, None)[0]) for each in BASELINES.values()
        ],
    }


def _verdict(label: str, game: dict[str, Any], maze: Maze, first_door: int) -> str:
    rooms: Sequence[int] = game["rooms"]
    doors, steps = game["actions"], len(game["actions"])
    if game["points"]:
        return f"{label} reaches the goal in {counted(steps, 'step')}."
    if rooms[-2] == maze.goal and doors[-1] < maze.doors:
        return (
            f"{label} gets through the maze, but fails at the exit: it takes door {doors[-1]}, "
            f"and the start room showed door {first_door}."
        )
    since = max((step + 1 for step in range(steps) if rooms[step] != rooms[-1]), default=0)
    place = "the start room" if rooms[-1] < 0 else f"room {rooms[-1]}"
    stuck = f": it spends the last {steps - since} in {place}" if steps - since > maze.doors else ""
    return f"{label} has not reached the goal when its {steps} steps run out{stuck}."
