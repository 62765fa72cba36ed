"""Figures of an evolution: pure functions from records to charts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.agents.kinds import AgentKind
from engine.searches.contest import JUDGED_ON
from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.statistics import Curve
from engine.studies.study import RunSpec
from engine.studies.tartarus.config import TartarusConfig
from engine.studies.tartarus.runs import agent_of
from engine.studies.tartarus.teller import AGENTS
from labsite.experiments.charts import (
    MOST_POINTS,
    Chart,
    Series,
    Trace,
    axes,
    band,
    curve,
    evenly_spaced,
    published,
    published_key,
)

SERIES = {agent: Series(about.label, number) for number, (agent, about) in enumerate(AGENTS.items())}
TELLER = "Teller (from his prose)"
POINTS = "Points a board"


class Measure(NamedTuple):
    title: str
    axis: str
    about: str
    y: dict[str, Any]
    ceiling: float = np.inf


MEASURES = {
    "best_fitness": Measure(
        "Best fitness",
        POINTS,
        "The best program of each generation, on that generation's {boards} boards.",
        {"hoverformat": ".2f"},
    ),
    "mean_fitness": Measure(
        "Mean fitness", POINTS, "The whole population's average.", {"hoverformat": ".2f"}
    ),
    "memory_share": Measure(
        "Agents that really use memory",
        "Share of the population",
        "A program counts if its action can depend on a cell that it writes.",
        {"range": [0, 1.03], "tickformat": ".0%"},
        ceiling=1,
    ),
    "mean_size": Measure("Size", "Nodes or states", "The population's mean size.", {"hoverformat": ".0f"}),
}


# What the same measures mean in a local search.
SEARCHED = {
    "best_fitness": f"The leading contender, on a fixed sample of {JUDGED_ON:,} starts.",
    "mean_fitness": "The average of the contenders still in the search.",
    "memory_share": "Of the contenders still in the search.",
    "mean_size": "The contenders' mean size: nodes of a program, or states of a controller.",
}


def _is_bred(config: TartarusConfig) -> bool:
    return any(map(config.is_bred, config.agents))


def drawn_generations(config: TartarusConfig) -> list[int]:
    return evenly_spaced(config.generations + 1)


def mean_curves(config: TartarusConfig, curves: Mapping[AgentKind, Curve], field: str) -> Chart:
    measure = MEASURES[field]
    bands, lines, counts = [], [], set()
    for agent, (x, mean, low, high, runs) in curves.items():
        bands.append(band(SERIES[agent], x, low, np.minimum(high, measure.ceiling)))
        hover = "%{y} (%{customdata} runs)"
        lines.append(curve(SERIES[agent], x, mean, customdata=runs.tolist(), hovertemplate=hover))
        counts |= set(runs.tolist())
    caption = measure.about.format(boards=config.boards) if _is_bred(config) else SEARCHED[field]
    if counts:
        held = f"{min(counts)} to {max(counts)}" if len(counts) > 1 else str(max(counts))
        caption += f" Lines are means over {held} run{'' if held == '1' else 's'} for each agent"
        caption += "; bands are 95% confidence intervals." if max(counts) >= 3 else "; bands need three."
    if field == "best_fitness" and (stars := _tellers_values(config, config.agents)):
        lines += stars
        caption += " Teller says only that Random stayed under its star." if "random" in config.agents else ""
    return _over_generations(config, field, caption, bands + lines)


def run_curves(
    config: TartarusConfig, agent: AgentKind, records: Sequence[GenerationRecord], href: str
) -> list[Chart]:
    """One run's figures. A point on a curve of the best opens that generation's program."""
    x = [record.generation for record in records]

    def line(field: str, name: str) -> Trace:
        trace = curve(SERIES[agent], x, [getattr(record, field) for record in records], name=name, uid=field)
        trace["legendgroup"] = field
        if field.startswith("best"):
            trace["marker"]["size"] = 5
            trace["line"]["dash"] = "solid"
            return trace | {"mode": "lines+markers", "customdata": x, "meta": {"href": href}}
        return trace | {"line": {"color": "var(--muted)", "dash": "dash", "width": 2}}

    click = "One run. Click a point to open that generation's best agent."
    fitness = [line("best_fitness", "Best"), line("mean_fitness", "Mean"), *_tellers_values(config, [agent])]
    size = [line("best_size", "Best"), line("mean_size", "Mean")]
    memory = [line("memory_share", "Share")]
    return [
        _over_generations(config, "best_fitness", click, fitness)._replace(title="Fitness"),
        _over_generations(config, "memory_share", f"One run. {MEASURES['memory_share'].about}", memory),
        _over_generations(config, "mean_size", click, size),
    ]


def champion_scores(champions: Sequence[tuple[RunSpec, ChampionRecord]], href: str) -> Chart:
    traces = []
    for agent, series in SERIES.items():
        if own := [(run, best) for run, best in champions if agent_of(run) == agent]:
            traces.append(
                series.trace(
                    uid=agent,
                    mode="markers",
                    x=[round(best.best_fitness, 4) for _, best in own],
                    y=[round(best.true_score, 4) for _, best in own],
                    text=[run.title for run, _ in own],
                    customdata=[run.key for run, _ in own],
                    meta={"href": href},
                    hovertemplate="%{text}<br>true score %{y:.2f}, fitness %{x:.2f}<extra></extra>",
                )
            )
    top = max((max(best.best_fitness, best.true_score) for _, best in champions), default=1)
    diagonal = {"type": "line", "x0": 0, "y0": 0, "x1": top, "y1": top, "layer": "below"}
    layout = axes("Fitness in its generation", "True score", {"rangemode": "tozero"})
    layout["shapes"] = [diagonal | {"line": {"color": "var(--muted)", "width": 1, "dash": "dot"}}]
    caption = (
        f"One point for each finished run ({len(champions)}). Champions below the line scored more on their "
        "generation's boards than they truly do. Click one to open its program."
    )
    return Chart("champions", "The champions, retested", caption, "results", traces, layout)


def _tellers_values(config: TartarusConfig, agents: Iterable[AgentKind]) -> list[Trace]:
    if not config.is_like_tellers():
        return []
    stars = [
        published(SERIES[agent], [config.generations], [his.value], TELLER)
        | {"hovertemplate": f"{his}<extra>{SERIES[agent].label}, {TELLER}</extra>"}
        for agent in agents
        if (his := AGENTS[agent].published)
    ]
    return [*stars, published_key(TELLER)]


def _over_generations(config: TartarusConfig, field: str, caption: str, traces: list[Trace]) -> Chart:
    measure = MEASURES[field]
    if config.generations >= MOST_POINTS:
        caption += f" {MOST_POINTS} evenly spaced generations are drawn; the CSV has all."
    x_title = (
        "Generation" if _is_bred(config) else f"Generation: the budget, in {config.generations} equal parts"
    )
    layout = axes(x_title, measure.axis, {"range": [0, config.generations * 1.02]}, measure.y)
    return Chart(field, measure.title, caption, "generations", traces, layout | {"hovermode": "x unified"})
