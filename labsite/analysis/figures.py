"""Figures of an analysis: pure functions from records to charts."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from engine.inside.damage import DamageRecord
from engine.inside.mental_models import WHOLE, FactRecord
from engine.playing.agent import Anatomy
from engine.playing.world import World
from engine.searches.registry import SEARCHES
from engine.studies.analysis.summary import an_episode, losses
from engine.studies.arena.study import learner_number
from engine.studies.statistics import estimate
from labsite.experiments.charts import Chart, Series, Trace, axes, numbers
from labsite.tartarus.figures import SERIES

HARMS = {"noise": Series("Reads as noise", 4), "zero": Series("Stuck at zero", 5)}
TITLES = {"cell": "Brain damage", "sensor": "Sensor damage"}
AXES = {"cell": "Damaged cell", "sensor": "Damaged sensor"}
PATTERNS = ("\\", "x", "", "/", "", "/")  # By series, so that colour is never the only cue.


def _series(kind: str, kinds: Iterable[str]) -> Series:
    """Tartarus' kinds of agent, and the arena's learners, keep their own colours."""
    known = {str(name): series for name, series in SERIES.items()}
    if kind in SEARCHES:
        return Series(SEARCHES[kind].label, learner_number(kind, list(SEARCHES).index(kind)))
    return known.get(kind) or Series(kind, list(kinds).index(kind))


def _bars(series: Series, x: Sequence[Any], y: Sequence[float], margins: Sequence[float]) -> Trace:
    return {
        "type": "bar",
        "name": series.label,
        "x": list(x),
        "y": numbers(y),
        "marker": {
            "color": series.colour,
            "pattern": {"shape": PATTERNS[series.number % len(PATTERNS)], "fillmode": "overlay", "size": 5},
        },
        "error_y": {"array": numbers(margins), "color": "var(--ink)", "thickness": 1, "width": 2},
        "hovertemplate": f"%{{x}}: %{{y:.2f}}<extra>{series.label}</extra>",
    }


def own_damage(
    records: Sequence[DamageRecord], anatomy: Anatomy, world: World, intact: float, boards: int, href: str
) -> list[Chart]:
    """One agent's score under each damage. A bar opens `href`, with the damage in place of POINT."""
    charts, judged = [], zip(records, losses(records, boards), strict=True)
    margins = {each: (loss.interval or (0, 0))[1] - each.loss for each, loss in judged}
    for part, title in TITLES.items():
        traces = []
        for harm, series in HARMS.items():
            own = [each for each in records if (each.part, each.harm) == (part, harm)]
            labels = [anatomy.name_of(part, each.number).removeprefix("cell ") for each in own]
            bars = _bars(series, labels, [each.score for each in own], [margins[each] for each in own])
            links = {"customdata": [f"{part}-{each.number}-{harm}" for each in own], "meta": {"href": href}}
            traces.append(bars | links if href else bars)
        if not own:
            continue
        layout = axes(AXES[part], f"Points {an_episode(world)}", {"type": "category"})
        line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": intact, "y1": intact}
        layout["shapes"] = [line | {"line": {"color": "var(--ink)", "width": 1.5, "dash": "dash"}}]
        caption = (
            f"The dashed line is the intact agent's {intact:.2f} on the same {boards:,} "
            f"{an_episode(world).split()[1]}s; whiskers are the intervals of the loss, widened to allow "
            "for the number of tests."
        ) + " Click a bar to replay the two side by side." * bool(href)
        charts.append(Chart(f"damage-{part}", title, caption, "damage", traces, layout))
    return charts


def mean_damage(agents: Mapping[str, Sequence[Sequence[DamageRecord]]], world: World) -> list[Chart]:
    """The loss under each damage, averaged over the agents of each kind."""

    def chart(
        key: str, title: str, x_title: str, pick: Callable[[Sequence[DamageRecord]], dict[str, float]]
    ) -> Chart:
        traces, counts = [], set()
        for agent, each_ones in agents.items():
            losses = defaultdict(list)
            for records in each_ones:
                for label, loss in pick(records).items():
                    losses[label].append(loss)
            if any(map(any, losses.values())):
                means = [estimate(values) for values in losses.values()]
                margins = [(each.margin or 0) * (len(each_ones) > 2) for each in means]
                traces.append(
                    _bars(_series(agent, agents), list(losses), [each.mean for each in means], margins)
                )
                counts.add(len(each_ones))
        held = " or ".join(map(str, sorted(counts))) or "no"
        caption = f"Means over {held} agents of each kind affected; whiskers are 95% confidence intervals."
        return Chart(
            key,
            title,
            caption,
            "damage",
            traces,
            axes(x_title, f"Points lost {an_episode(world)}", {"type": "category"}) | {"showlegend": True},
        )

    def by_number(part: str, harm: str) -> Callable[[Sequence[DamageRecord]], dict[str, float]]:
        return lambda own: {
            world.senses[it.number].name if part == "sensor" else str(it.number): it.loss
            for it in own
            if (it.part, it.harm) == (part, harm)
        }

    def by_rank(records: Sequence[DamageRecord]) -> dict[str, float]:
        losses = sorted(by_number("cell", "noise")(records).values(), reverse=True)
        return {str(rank): loss for rank, loss in enumerate(losses[:10], 1)}

    return [
        chart(
            "damage-ranked",
            "Brain damage, each agent's worst cells first",
            "Rank of the cell that reads as noise",
            by_rank,
        ),
        *(
            chart(
                f"damage-{part}-{harm}",
                f"{title}: {HARMS[harm].label.lower()}",
                AXES[part],
                by_number(part, harm),
            )
            for part, title in TITLES.items()
            for harm in HARMS
        ),
    ]


def model_map(records: Sequence[FactRecord], world: World) -> Chart:
    holders = list(dict.fromkeys(each.holder for each in records))
    found = {(each.fact, each.holder): each for each in records}
    grid = [[found.get((fact, holder)) for holder in holders] for fact in world.fact_labels]
    columns = ["all" if holder == WHOLE else re.sub(r"^(cell|state) ", "", holder) for holder in holders]
    trace = _heat(
        world,
        columns,
        [[each and each.knowledge * bool(each.knows) for each in row] for row in grid],
        [[each and f"{each.knowledge:.1%}" for each in row] for row in grid],
    )
    caption = "The percentage of the differences between matched games that memory predicts."
    layout = _map_axes("Memory cell")
    return Chart("models", "What its memory knows", caption, "models", [trace], layout)


def mean_map(agents: Mapping[str, Sequence[Sequence[FactRecord]]], world: World) -> Chart:
    shares, words = [], []
    for fact in world.fact_labels:
        wholes = [
            [it for own in kind for it in own if (it.fact, it.holder) == (fact, WHOLE)]
            for kind in agents.values()
        ]
        shares.append([sum(it.is_found for it in kind) / len(kind) if kind else None for kind in wholes])
        words.append([f"found in {sum(it.is_found for it in kind)} of {len(kind)}" for kind in wholes])
    caption = "The percentage of agents whose memory as a whole models each fact."
    trace = _heat(world, [_series(agent, agents).label for agent in agents], shares, words)
    return Chart("models", "What their memories know", caption, "models", [trace], _map_axes("Kind of agent"))


def _heat(
    world: World, columns: Sequence[str], shares: Sequence[Sequence[Any]], words: Sequence[Sequence[Any]]
) -> Trace:
    return {
        "type": "heatmap",
        "x": list(columns),
        "y": list(world.fact_labels.values()),
        "z": shares,
        "text": [[f"{100 * share:.0f}" if share else "" for share in row] for row in shares],
        "texttemplate": "%{text}",
        "customdata": words,
        "hovertemplate": "%{y}, from %{x}: %{customdata}<extra></extra>",
        "colorscale": [[0, "var(--wash)"], [1, "var(--series-2)"]],
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }


def _map_axes(x_title: str) -> dict[str, Any]:
    plain = {"type": "category", "showgrid": False}
    return axes(x_title, "Hidden fact", plain, plain | {"autorange": "reversed"})
