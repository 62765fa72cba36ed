"""The arena's guide. Its figures, and every sentence that states one, come from the presets' real runs."""

from statistics import median

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render

from engine.examples import FOLDER
from engine.examples.arena import PRESETS_RUN, example_matrix, example_seconds
from engine.studies.arena.horizon import courses
from engine.studies.arena.summary import summarise
from engine.words import figure, roughly
from engine.worlds.counting import Counting
from labsite.arena.figures import horizon_chart
from labsite.arena.matrix import drawn
from labsite.spreadsheets import download


def arena_guide(request: HttpRequest) -> HttpResponseBase:
    if preset := request.GET.get("part"):
        if preset not in PRESETS_RUN:
            raise Http404
        file = FOLDER / f"{preset}-results.csv"
        return download(file.name, [file.read_text("utf-8")], "text/csv")
    shown = {
        name: {
            "finding": summarise(rows).finding,
            "matrix": drawn(rows),
            "runs": len(rows[0].ranked[0].results),
        }
        for name in PRESETS_RUN
        for rows in [example_matrix(name)]
    }
    counting = next(row for row in example_matrix("arena") if isinstance(row.task.world, Counting))
    seconds = example_seconds()
    efforts = [
        (
            each.learner.label,
            figure(each.middle, 1),
            roughly(each.steps),
            median(seconds[result.run.seed] for result in each.results),
        )
        for each in counting.standings
        if not each.is_baseline
    ]
    horizons = list(map(horizon_chart, courses(example_matrix("horizon"))))
    context = {**shown, "horizons": horizons, "counting": counting, "efforts": efforts}
    return render(request, "guide/arena.html", context)
