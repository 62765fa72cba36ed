"""What the form and the experiment and run pages show of a metamaze study."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

import numpy as np
from django.http import HttpRequest

from engine.errors import ConfigError, InputError
from engine.learners.registry import LEARNERS
from engine.learners.walkers import BASELINES
from engine.metamaze.files import MAX_CHARACTERS, MAX_MAZES, read_mazes
from engine.metamaze.maze import Maze
from engine.metamaze.regimes import REGIMES, Regime
from engine.studies.metamaze.config import MetamazeConfig, Size
from engine.studies.metamaze.fairness import against_guessing
from engine.studies.metamaze.results import Averaging, Results, success
from engine.studies.metamaze.runs import MAZES_PER_RUN, Treatment, mazes_key, size_of, treatment_of
from engine.studies.metamaze.study import MetamazeStudy, learner_group
from engine.studies.metamaze.summary import entry_room_remark, forgetting, summarise, tuning_remark
from engine.studies.metamaze.tuning import winner
from engine.studies.statistics import Curve
from engine.words import percent
from labsite.experiments.charts import POINT, axes
from labsite.experiments.scope import Scope
from labsite.experiments.study_pages import Learning, Page, StudyPages
from labsite.metamaze import figures
from labsite.metamaze.trials import first_failure, trial_grid
from labsite.metamaze.walks import unseen_part, walk_links

EXPLANATIONS: dict[Regime, str] = {
    "plain": "Follow the teacher from entry to goal. The same room may call for different doors, "
    "according to which doors were found shut on the way.",
    "context": "A start room shows one door. After the maze, the exit shows them all, and only that same "
    "door leads to the goal. Training shows whole trials.",
    "modular": "It must cross the maze and leave by the door that it came in by. But the maze and the rule "
    "about the doors are taught in separate trials, and first meet in the test.",
}


def experiment_page(scope: Scope, query: Mapping[str, Any]) -> Page:
    config: MetamazeConfig = scope.study.config
    results, samples = Results(config, scope.rows), MetamazeStudy(config).samples(scope.rows)
    regimes = [regime for regime in config.regimes if config.learners_in(regime)]
    averaging: Averaging = "per-maze" if query.get("average") == "per-maze" else "pooled"
    comparison = _comparison(scope, results, regimes, averaging)
    of_varied_paths = [] if config.has_corridors else _context_first(regimes)
    by_length = [figures.by_length(results, regime) for regime in of_varied_paths]
    unseen = [unseen_part(scope, results, regime) for regime in regimes if config.unseen]
    curves = [figures.learning_curves(results, regime) for regime in _context_first(regimes)]
    context = {
        "comparison": comparison,
        "learners": [
            (figures.series_of(results, name), results.config.learner(name).about) for name in config.learners
        ],
        "entry_room": entry_room_remark(config),
        "corridors": config.has_corridors,
        "unseen": unseen,
        "baselines": BASELINES.values(),
        "tuning_budget": config.tuned and tuning_remark(config),
        "tunings": list(_tunings(results)),
        "forgetting": forgetting(results, samples),
        "length_charts": by_length,
        "curve_charts": curves,
        "size_rows": [(row, scope.url("run", mazes_key(row.size))) for row in results.size_rows()],
        "measures": [
            (config.label(name), regime, results.config.learner(name).measures[measure], mean)
            for name, regime in results.taught
            for measure, mean in results.measures(name, regime).items()
        ],
        "run_notes": _run_notes(results),
    }
    by_size = [chart for regime in comparison["regimes"] for chart in regime["charts"]]
    overview = [] if config.has_corridors else [figures.overview(results, averaging)]
    charts = [*overview, *by_size, *(each["chart"] for each in unseen), *by_length, *curves]
    return Page(charts, context, summarise(results, samples))


def _tunings(results: Results) -> Iterator[tuple[Any, ...]]:
    """For each size, regime and network: the settings given, and the best so far."""
    for size, records in results.tunings.items():
        for given in (each for each in records if not each.candidate):
            label = results.config.learner(given.learner).label
            yield (
                f"{given.regime.capitalize()}, {size}",
                label,
                given,
                winner(records, given.learner, given.regime),
            )


def _context_first(regimes: list[Regime]) -> list[Regime]:
    return sorted(regimes, key=lambda regime: regime != "context")


def _run_notes(results: Results) -> dict[str, str]:
    scores = defaultdict(list)
    for treatment, records in results.trainings.items():
        for record in records:
            scores[treatment.run_key(record.maze)].append((record.correct, record.total))
    return {key: f"{percent(success(own).success)}% passed" for key, own in scores.items()}


def _comparison(
    scope: Scope, results: Results, regimes: list[Regime], averaging: Averaging
) -> dict[str, Any]:
    href = scope.url("run", POINT)
    largest = {
        each: records
        for each, records in results.trainings.items()
        if each.size == results.sizes_of(*each[:2])[-1]
    }
    door_counts = sorted({size.doors for size in results.config.sizes})
    return {
        "averaging": averaging,
        "regimes": [
            {
                "name": regime,
                "label": REGIMES[regime],
                "explanation": EXPLANATIONS[regime],
                "charts": [
                    figures.comparison(results, regime, doors, averaging, href) for doors in door_counts
                ],
                "guessing": {
                    size: list(against_guessing(results, regime, size))
                    for size in _longest_corridors(results)
                },
                "failures": (failures := _failures(scope, results, regime)),
                "flawless": {
                    label: trial_grid(scope, treatment, records[0]).instances[0][0].url
                    for treatment, records in largest.items()
                    if treatment.regime == regime
                    and (label := results.config.learner(treatment.learner).label) not in failures
                },
            }
            for regime in regimes
        ],
    }


def _longest_corridors(results: Results) -> list[Size]:
    sizes = results.config.sizes if results.config.has_corridors else {}
    return list({size.doors: size for size in sizes}.values())


def _failures(scope: Scope, results: Results, regime: Regime) -> dict[str, str]:
    """For each learner that failed any trial, the replay of one."""
    found: dict[str, str] = {}
    for treatment, records in results.trainings.items():
        label = results.config.learner(treatment.learner).label
        if (
            treatment.regime == regime
            and label not in found
            and (url := first_failure(scope, treatment, records))
        ):
            found[label] = url
    return found


def run_context(scope: Scope) -> dict[str, Any]:
    assert scope.run
    results, size = Results(scope.study.config, scope.rows), size_of(scope.run.spec)
    if scope.run.needs:
        return _training_context(scope, results, treatment_of(scope.run.spec))
    mazes = results.mazes.get(size, [])
    means = (
        {"paths": fmean(maze.paths for maze in mazes), "length": fmean(maze.length for maze in mazes)}
        if mazes
        else {}
    )
    return {"mazes": mazes, "imported": bool(results.config.maze_files), **means}


def _training_context(scope: Scope, results: Results, treatment: Treatment) -> dict[str, Any]:
    learner, regime, size = treatment
    config, records = results.config, results.trainings.get(treatment, [])
    wanted = config.sizes[size]
    return {
        "learner": config.label(learner),
        "explanation": EXPLANATIONS[regime],
        "entry_room": entry_room_remark(config) if regime == "modular" else "",
        "passed": percent(results.success(learner, regime).success) if records else "",
        "grids": [trial_grid(scope, treatment, record) for record in records],
        "walks": {
            maze: (record, walk_links(scope, treatment, record)[0].url)
            for maze, record in results.unseen.get(treatment, {}).items()
        },
        "failure": first_failure(scope, treatment, records),
        "chart": figures.learning_curves(results, regime),
        "siblings": [
            (treatment.run_key(first), first, min(first + MAZES_PER_RUN, wanted) - 1)
            for first in range(0, wanted, MAZES_PER_RUN)
        ],
    }


def read_uploads(request: HttpRequest) -> Mapping[str, Any]:
    """Uploaded mazes replace those of a cloned experiment, which can also be dropped."""
    mazes: list[Maze] = []
    for upload in request.FILES.getlist("mazes"):
        try:
            if (upload.size or 0) > MAX_CHARACTERS:
                raise InputError(f"larger than the limit of {MAX_CHARACTERS // 10**6} MB for a file")
            mazes += read_mazes(upload.read().decode("utf-8-sig"))
            if len(mazes) > MAX_MAZES:
                raise InputError(f"an experiment may import at most {MAX_MAZES:,} mazes")
        except UnicodeDecodeError:
            raise ConfigError({"maze_files": f"{upload.name}: not UTF-8 text; save it as UTF-8"}) from None
        except InputError as error:
            raise ConfigError({"maze_files": f"{upload.name}: {error}"}) from None
    if not mazes and "had_mazes" in request.POST and "discover" not in request.POST:
        raise ConfigError(
            {"maze_files": "Choose the maze files again: a browser forgets them when a form is refused."}
        )
    return {"maze_files": mazes} if mazes or "discover" in request.POST else {}


def learning_curves(scope: Scope) -> dict[str, Curve]:
    results, curves = Results(scope.study.config, scope.rows), {}
    for learner, regime in results.taught:
        points = np.array([(point.at, *point.value) for point in results.curve(learner, regime)], np.float64)
        curves[learner_group(results.config, learner, regime).key] = Curve(*points.T)
    return curves


PAGES = StudyPages(
    experiment_page,
    run_context,
    {name: learner.label for name, learner in LEARNERS.items()}
    | {str(regime): label for regime, label in REGIMES.items()}
    | {"original": "as in the original study"},
    curves={
        "success": Learning(
            "Trials passed",
            learning_curves,
            axes("Training, in epochs, trials or rounds", "Percent of all trials passed", {"type": "log"}),
        )
    },
    form_extras="metamaze/upload.html",
    read_extras=read_uploads,
)
