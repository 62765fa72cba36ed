"""The records: this lab's best agents on standard Tartarus and in the other worlds, beside published ones."""

from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from engine.agents.controllers import PACKED
from engine.agents.networks import PACKED_NETWORK
from engine.examples import BASELINES, EXAMPLES, example_agent, example_config
from engine.playing.world import World
from engine.studies.configs import make_study, read_config
from engine.studies.tartarus.study import STANDARD_BOUND
from engine.studies.tartarus.teller import AGENTS
from engine.tartarus.world import Tartarus
from labsite.agents.page import surveyed
from labsite.analysis.models import Score
from labsite.arena.records import world_tables
from labsite.experiments.models import Experiment, own_path
from labsite.experiments.scope import Scope
from labsite.tartarus.models import Champion

STANDARD_STARTS = 297_040
SHOWN = 10  # Of each kind.
ELSEWHERE = "recorded elsewhere"
LARGER_WORLD = Tartarus(board_size=7, boxes=6)
# Version 0.1.0 stored controllers unpacked.
_CONTROLLER = Q(run__key__startswith="controller") | Q(program__text__startswith=PACKED)
_NETWORK = Q(program__text__startswith=PACKED_NETWORK)
KINDS = {"controllers": _CONTROLLER, "programs": ~(_CONTROLLER | _NETWORK), "networks": _NETWORK}


class Entry(NamedTuple):
    score: float | None  # A true score. What was published on another measure is in the note.
    title: str
    source: str
    size: int | None
    effort: str
    url: str = ""
    note: str = ""


PUBLISHED = {
    "controllers": [
        Entry(
            9.8395,
            "Kaya Oguz, koguz/Tartarus on GitHub",
            "published",
            128,
            "4,096 × 3,000 generations, on a GPU",
            note="He published 9.84, on 74,760 starts. This true score is our rescoring of his file.",
        ),
        Entry(
            None,
            "Kaya Oguz, Information Sciences, 2020",
            "published",
            12,
            "–",
            note="He published 8.54. It was trained on 256 sampled boards, and we have not rescored it.",
        ),
    ],
    "programs": [
        Entry(
            None,
            "Astro Teller, Learning Mental Models",
            "published",
            None,
            "80 generations",
            note=f"He implies a best fitness of {AGENTS['memory-adf'].published}, not a true score.",
        )
    ],
}


@login_not_required
def records_page(request: HttpRequest) -> HttpResponse:
    """Of the world that `?world=` names."""
    name, others = request.GET.get("world") or Tartarus.name, world_tables(request.user)
    tabs = [(Tartarus.name, Tartarus.title(), "")]
    tabs += [(each.name, each.title, urlencode({"world": each.name})) for each in others]
    context = {"tabs": tabs, "world_name": name}
    if name == Tartarus.name:
        return render(request, "agents/records.html", context | _of_tartarus(request))
    if not (world := next((each for each in others if each.name == name), None)):
        raise Http404
    return render(request, "arena/records.html", context | {"world": world})


def _of_tartarus(request: HttpRequest) -> dict[str, Any]:
    tables = {kind: list(entries) for kind, entries in PUBLISHED.items()}
    tables |= {"networks": [], "baselines": []}
    for name, example in EXAMPLES.items():
        agent, study = example_agent(name), make_study(read_config(example_config(name)))
        run = next(run for run in study.runs() if example.made_as.startswith(f"{run.key}."))
        score = example.score or surveyed(agent.stored, Tartarus()).score.mean
        entry = Entry(
            score,
            example.title,
            "example",
            agent.size,
            study.agents_of(run).effort,
            reverse("example", args=[name]),
        )
        tables["baselines" if name in BASELINES else f"{agent.noun}s"].append(entry)
    if isinstance(user := request.user, User):
        own = Champion.objects.filter(run__experiment__imported=False)
        for kind, is_such in KINDS.items():
            tables[kind] += islice(_champions(user, own.filter(is_such)), SHOWN)
        tables["elsewhere"] = _recorded_elsewhere(user)
    for entries in tables.values():
        entries.sort(key=_rank)
    larger = [
        surveyed(example_agent(name).stored, LARGER_WORLD).score
        for name in ("best-controller", "best-program")
    ]
    blind = surveyed(example_agent("baseline-blind").stored, Tartarus()).score.mean
    return {"tables": tables, "bound": STANDARD_BOUND, "blind": blind, "larger": larger}


def _champions(user: User, found: QuerySet[Champion]) -> Iterator[Entry]:
    found = found.filter(starts=STANDARD_STARTS).defer("program")
    for best, scope in _best_first(user, found):
        run = best.run
        if _is_standard((agents := scope.study.agents_of(run.spec)).world):
            source = "from a founder" if agents.has_founder else "this lab"
            url = scope.own_url("individual", best.generation)
            title = " · ".join(filter(None, (scope.experiment.name, scope.condition_name, run.title)))
            notes = _maker(user, scope)
            if best.held_out_score is not None:
                notes.append(f"Trained on half of the layouts; {best.held_out_score:.4f} on the rest.")
            yield Entry(best.true_score, title, source, best.size, agents.effort, url, " ".join(notes))


def _recorded_elsewhere(user: User) -> list[Entry]:
    """Their scores are what their archives say."""
    imported = Q(run__experiment__imported=True)
    scores = Score.objects.filter(imported, run__experiment__parent=None, true_score_margin=0)
    analysed = (
        Entry(
            score.true_score,
            scope.experiment.name + f": {score.run.title}" * (scope.experiment.run_count > 1),
            ELSEWHERE,
            score.size,
            "–",
            scope.own_url("analysed-agent"),
            " ".join(_maker(user, scope)),
        )
        for score, scope in _best_first(user, scores)
        if _is_standard(scope.study.config.world)
    )
    champions = (
        each._replace(source=ELSEWHERE) for each in _champions(user, Champion.objects.filter(imported))
    )
    return list(islice(merge(analysed, champions, key=_rank), SHOWN))


def _best_first[Scored: (Champion, Score)](
    user: User, found: QuerySet[Scored]
) -> Iterator[tuple[Scored, Scope]]:
    found = found.filter(
        run__experiment__in=Experiment.objects.visible_to(user), true_score__lte=STANDARD_BOUND
    )
    experiments: dict[int, Experiment] = {}
    for best in found.select_related("run").order_by("-true_score", "pk").iterator(100):
        run = best.run
        experiment = experiments.get(run.experiment_id) or experiments.setdefault(
            run.experiment_id, run.experiment
        )
        yield best, Scope(own_path(experiment.pk), experiment, "guest", None, run.condition, run)


def _is_standard(world: World) -> bool:
    return isinstance(world, Tartarus) and world.has_standard_world()


def _maker(user: User, scope: Scope) -> list[str]:
    owner = scope.experiment.owner
    return (
        [] if owner == user else [f"{'Imported by' if scope.experiment.imported else 'By'} {owner.username}."]
    )


def _rank(entry: Entry) -> float:
    return -(entry.score or 0)
