"""Figures of an analysis: pure functions from records to charts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

from engine.inside.damage import DamageRecord
from engine.inside.mental_models import LEAST_KNOWLEDGE
from engine.playing.agent import Anatomy
from engine.playing.world import World
from engine.searches.registry import SEARCHES
from engine.studies.analysis.history import Stage
from engine.studies.analysis.modelling import of_whole_memory
from engine.studies.analysis.summary import an_episode, losses
from engine.studies.looks import learner_number
from engine.studies.statistics import estimate
from labsite.experiments.charts import Chart, Series, Trace, axes, numbers
from labsite.tartarus.figures import SERIES

HARMS = {"noise": Series("Reads as noise", 4), "zero": Series("Stuck at zero", 5)}
TITLES = {"cell": "Brain damage", "sensor": "Sensor damage"}
AXES = {"cell": "Damaged cell", "sensor": "Damaged sensor"}
PATTERNS = (
    "\\",
    "x",
    "",
    "/",
    "",
    "/",
    ".",
    "+",
    "-",
    "|",
    ".",
    "+",
)  # By series, so that colour is never the only cue.


def series_of(kind: str, kinds: Iterable[str]) -> Series:
    """Tartarus' kinds of agent, and the arena's learners, keep their own colours."""
    known = {str(name): series for name, series in SERIES.items()}
    if kind in SEARCHES:
        return Series(SEARCHES[kind].label, learner_number(kind, SEARCHES))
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
                    _bars(series_of(agent, agents), list(losses), [each.mean for each in means], margins)
                )
                counts.add(len(each_ones))
        held = " or ".join(map(str, sorted(counts))) or "no"
        caption = (
            f"Means over {held} agents of each kind affected; whiskers are 95% confidence intervals, and "
            "need three agents. A bar below zero means that the damage helped."
        )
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


def history(stages: Sequence[Stage], world: World, href: str) -> Chart:
    """Three plots over one axis. A point opens `href`, with its generation in place of POINT."""

    def line(series: Series, values: Sequence[float | None], axis: str, **fields: Any) -> Trace:
        generations = [each.generation for each in stages]
        return series.trace(
            x=generations,
            y=list(values),
            yaxis=axis,
            mode="lines+markers",
            customdata=generations,
            meta={"href": href},
            cliponaxis=False,
            **fields,
        )

    scores = numbers([each.score.true_score for each in stages])
    traces, rings = [line(Series("True score", 5), scores, "y3", showlegend=False)], []
    for number, (fact, label) in enumerate(world.fact_labels.items()):
        own = [next((it for it in of_whole_memory(each.records) if it.fact == fact), None) for each in stages]
        known = [round(100 * it.knowledge, 2) if it and it.knows is not None else None for it in own]
        gained = [round(it.loss - it.loss_control, 4) if it and it.gains is not None else None for it in own]
        series = Series(escape(label, quote=False), number)
        traces += [line(series, known, "y2"), line(series, gained, "y", showlegend=False)]
        rings += [
            (stage.generation, {"y": gain, "y2": knowledge, "y3": score})
            for stage, it, gain, knowledge, score in zip(stages, own, gained, known, scores, strict=True)
            if it and it.is_found
        ]
    traces += [
        Series("A model is found", 0).trace(
            x=[generation for generation, _ in rings],
            y=[heights[axis] for _, heights in rings],
            yaxis=axis,
            mode="markers",
            marker={"symbol": "circle-open", "size": 17, "color": "var(--ink)", "line": {"width": 1.6}},
            showlegend=axis == "y",
            cliponaxis=False,
            hoverinfo="skip",
        )
        for axis in ("y", "y2", "y3")
    ]
    ticks = {"tickvals": [each.generation for each in stages], "zeroline": False}
    layout = axes("Generation", "Points gained", ticks, {"domain": [0, 0.32]})
    for axis, title, domain in ("yaxis2", "Knowledge, %", [0.38, 0.7]), ("yaxis3", "True score", [0.76, 1]):
        layout[axis] = axes("", title, y={"domain": domain})["yaxis"]
    least = 100 * LEAST_KNOWLEDGE
    threshold = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "yref": "y2", "y0": least, "y1": least}
    layout["shapes"] = [threshold | {"line": {"color": "var(--ink)", "width": 1, "dash": "dash"}}]
    caption = (
        "Knowledge is the share of the differences in a fact that memory predicts; a model needs the "
        f"{least:g}% of the level line. Points gained are what a "
        "trade costs between episodes that differ in the fact, less its cost between those that agree. "
        "A ring marks a model; a gap means too few matched episodes. Click a point to open that agent."
    )
    return Chart("history", "Score, knowledge and gain", caption, "history", traces, layout, 44)
