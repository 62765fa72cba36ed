"""Figures of searches in one world: pure functions from records to charts."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.studies.searching.work import ChampionRecord, GenerationRecord
from engine.studies.statistics import Curve
from engine.studies.study import RunSpec
from engine.studies.tartarus.teller import GROUPS
from labsite.experiments.charts import MOST_POINTS, Chart, Series, Trace, axes, band, count_range, curve

SERIES = {key: Series(group.label, group.number) for key, group in GROUPS.items()}
POINTS = "Points a board"
MOST_CHAMPIONS = 600  # In a scatter plot. More would only hide each other.


class Measure(NamedTuple):
    title: str
    axis: str  # Blank for a score.
    y: dict[str, Any]


MEASURES = {
    "held_out_score": Measure("Held-out score", "", {"hoverformat": ".2f"}),
    "best_fitness": Measure("Best fitness", "", {"hoverformat": ".2f"}),
    "mean_fitness": Measure("Mean fitness", "", {"hoverformat": ".2f"}),
    "memory_share": Measure(
        "Agents that really use memory", "Share of the population", {"range": [0, 1.03], "tickformat": ".0%"}
    ),
    "diversity": Measure("Diversity", "Behaviours ÷ programs", {"range": [0, 1.03], "hoverformat": ".2f"}),
    "mean_size": Measure("Size", "Nodes, states or units", {"hoverformat": ".0f"}),
}
USES_MEMORY = "A program counts if its action can depend on a cell that it writes."
DIVERSITY = "Programs behave alike if they have the same score on each of their generation's {episodes}."


class Figures(NamedTuple):
    series: Mapping[str, Series]  # By treatment.
    generations: int  # The last one.
    x_title: str
    score_title: str
    episodes: str  # What the world calls them.
    stars: Sequence[Trace] = ()  # Published values of the best fitness.
    against: str = "generation"  # Or "evaluations".

    def mean_curves(self, curves: Mapping[str, Curve], field: str, caption: str) -> Chart:
        bands, lines, counts = [], [], set()
        for key, (x, mean, low, high, runs) in curves.items():
            bands.append(band(self.series[key], x, low, high))
            hover = "%{y} (%{customdata} runs)"
            lines.append(curve(self.series[key], x, mean, customdata=runs.tolist(), hovertemplate=hover))
            counts |= set(runs.tolist())
        if counts:
            caption += f" Lines are means over {count_range(counts)} run{'s' * (counts != {1})} each"
            caption += "; bands are 95% confidence intervals." if max(counts) >= 3 else "; bands need three."
        return self._over_generations(field, caption, bands + lines)

    def run_curves(
        self, run: RunSpec, records: Sequence[GenerationRecord], fields: Sequence[str], href: str
    ) -> list[Chart]:
        """Of these measures. A point on a curve of the best opens that generation's agent."""

        def line(field: str, name: str) -> Trace:
            points = [
                (getattr(each, self.against), getattr(each, field), each.generation) for each in records
            ]
            x, y, generations = ([each[at] for each in points if None not in each] for at in range(3))
            trace = curve(self.series[run.treatment], x, y, name=name, uid=field, legendgroup=field)
            if name == "Best":
                trace["marker"]["size"] = 5
                trace["line"]["dash"] = "solid"
                return trace | {"mode": "lines+markers", "customdata": generations, "meta": {"href": href}}
            return trace | {"line": {"color": "var(--muted)", "dash": "dash", "width": 2}}

        click = "Click a point to open that generation's best agent."
        drawn = {
            "held_out_score": (
                f"Its best agent, on held-out {self.episodes}. {click}",
                [line("held_out_score", "Best")],
            ),
            "best_fitness": (
                f"On the {self.episodes} of training, which flatter the best. {click}",
                [line("best_fitness", "Best"), line("mean_fitness", "Mean")],
            ),
            "memory_share": (USES_MEMORY, [line("memory_share", "Share")]),
            "diversity": (DIVERSITY.format(episodes=self.episodes), [line("diversity", "Diversity")]),
            "mean_size": (click, [line("best_size", "Best"), line("mean_size", "Mean")]),
        }
        charts = [
            self._over_generations(field, f"One run. {caption}", traces)
            for field, (caption, traces) in drawn.items()
            if field in fields
        ]
        return [each._replace(title="Fitness") if each.key == "best_fitness" else each for each in charts]

    def champion_scores(self, champions: Sequence[tuple[RunSpec, ChampionRecord]], href: str) -> Chart:
        """Runs are in the order of their replicates, so the first ones are a fair sample of every group."""
        finished, champions = len(champions), champions[:MOST_CHAMPIONS]
        drawn = (
            f"each finished run ({finished})"
            if finished <= MOST_CHAMPIONS
            else f"each of the first {MOST_CHAMPIONS} of {finished:,} finished runs; the CSV has all"
        )
        traces = [
            series.trace(
                uid=key,
                mode="markers",
                x=[round(best.best_fitness, 4) for _, best in own],
                y=[round(best.true_score, 4) for _, best in own],
                text=[run.title for run, _ in own],
                customdata=[run.key for run, _ in own],
                meta={"href": href},
                hovertemplate="%{text}<br>true score %{y:.2f}, fitness %{x:.2f}<extra></extra>",
            )
            for key, series in self.series.items()
            if (own := [(run, best) for run, best in champions if run.treatment == key])
        ]
        scores = [score for _, best in champions for score in (best.best_fitness, best.true_score)] or [1]
        low, top = min(0, *scores), max(0, *scores)
        diagonal = {"type": "line", "x0": low, "y0": low, "x1": top, "y1": top, "layer": "below"}
        layout = axes("Fitness in its generation", "True score", {"rangemode": "tozero"})
        layout["shapes"] = [diagonal | {"line": {"color": "var(--muted)", "width": 1, "dash": "dot"}}]
        caption = (
            f"One point for {drawn}. Champions below the line scored more on "
            f"their generation's {self.episodes} than they truly do. Click one to open it."
        )
        return Chart("champions", "The champions, retested", caption, "results", traces, layout)

    def _over_generations(self, field: str, caption: str, traces: list[Trace]) -> Chart:
        title, axis, y = MEASURES[field]
        if self.generations >= MOST_POINTS:
            caption += f" {MOST_POINTS} evenly spaced generations are drawn; the CSV has all."
        if self.against == "generation":
            layout = axes(self.x_title, axis or self.score_title, {"range": [0, self.generations * 1.02]}, y)
            traces += self.stars if field == "best_fitness" else []
        else:
            x_title = f"Evaluations ({self.episodes} played)"
            layout = axes(x_title, axis or self.score_title, {"rangemode": "tozero"}, y)
        return Chart(field, title, caption, "generations", traces, layout | {"hovermode": "x unified"})
