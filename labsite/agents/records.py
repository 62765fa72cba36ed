"""The records: this lab's best agents on the standard game, beside the published ones."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from engine.examples import EXAMPLES, example_agent, example_config
from engine.studies.configs import make_study, read_config
from engine.studies.tartarus.study import STANDARD_BOUND
from engine.studies.tartarus.teller import AGENTS
from engine.tartarus.world import Tartarus
from labsite.agents.page import surveyed
from labsite.experiments.models import Experiment, own_path
from labsite.experiments.scope import Scope
from labsite.tartarus.models import Champion

STANDARD_STARTS = 297_040
SHOWN = 10  # Of each kind.
LARGER_WORLD = Tartarus(board_size=7, boxes=6)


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
    tables = {kind: list(entries) for kind, entries in PUBLISHED.items()}
    for name, example in EXAMPLES.items():
        agent, config = example_agent(name), make_study(read_config(example_config(name))).config
        score = surveyed(agent.stored, Tartarus()).score.mean
        entry = Entry(
            score,
            example.title,
            "example",
            agent.size,
            config.effort(agent.kind),
            reverse("example", args=[name]),
        )
        tables["controllers" if agent.kind == "controller" else "programs"].append(entry)
    for kind, entries in tables.items():
        if request.user.is_authenticated:
            entries += islice(_champions(request, kind == "controllers"), SHOWN)
        entries.sort(key=lambda entry: -(entry.score or 0))
    larger = [
        surveyed(example_agent(name).stored, LARGER_WORLD).score
        for name in ("best-controller", "best-program")
    ]
    return render(
        request, "agents/records.html", {"tables": tables, "bound": STANDARD_BOUND, "larger": larger}
    )


def _champions(request: HttpRequest, controllers: bool) -> Iterator[Entry]:
    visible = Experiment.objects.visible_to(request.user)
    found = Champion.objects.filter(run__experiment__in=visible, starts=STANDARD_STARTS).defer("program")
    found = (found.filter if controllers else found.exclude)(run__key__startswith="controller")
    experiments: dict[int, Experiment] = {}
    for best in found.select_related("run").order_by("-true_score", "pk").iterator(100):
        run = best.run
        experiment = experiments.get(run.experiment_id) or experiments.setdefault(
            run.experiment_id, run.experiment
        )
        scope = Scope(own_path(experiment.pk), experiment, "guest", None, run.condition, run)
        if (config := scope.study.config).has_standard_world():
            source = "imported" if experiment.imported else "from a founder" if config.founder else "this lab"
            url = scope.own_url("individual", best.generation)
            title = ": ".join(filter(None, (experiment.name, scope.condition_name, run.title)))
            notes = [] if experiment.owner == request.user else [f"By {experiment.owner.username}."]
            if best.held_out_score is not None:
                notes.append(f"Trained on half of the layouts; {best.held_out_score:.4f} on the rest.")
            yield Entry(
                best.true_score,
                title,
                source,
                best.size,
                config.effort(run.labels["agent"]),
                url,
                " ".join(notes),
            )
