"""How long work will take, and who is there to do it."""

from datetime import timedelta

from django.db.models import QuerySet, Sum
from django.db.models.functions import Now

from labsite.experiments.models import Experiment, Status, Worker

SILENCE = timedelta(seconds=15)  # After which a worker counts as gone.


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gt=Now() - SILENCE).order_by("name")


def estimated_seconds(study_name: str, cost: float, runs: int) -> float:
    """The engine's estimate, corrected by how this lab's last experiments of the study really went."""
    done = Experiment.objects.filter(study_name=study_name, status=Status.DONE, imported=False)
    if study_name == "metamaze":
        done = done.filter(parent=None)  # Single trainings, made for replays, would crowd out the rest.
    past = done.order_by("-pk")[:20].aggregate(
        seconds=Sum("seconds", default=0.0), cost=Sum("cost", default=0.0)
    )
    prior = 20  # Seconds of trust in the engine's own figure.
    return float(cost * (past["seconds"] + prior) / (past["cost"] + prior)) / _parallel(runs)


def seconds_left(experiment: Experiment) -> float:
    left = 1 - experiment.progress
    if experiment.progress < 0.15:  # Early generations are too quick to go by.
        return estimated_seconds(experiment.study_name, experiment.cost * left, experiment.run_count)
    return experiment.seconds * left / experiment.progress / _parallel(experiment.run_count)


def _parallel(runs: int) -> int:
    return max(1, min(live_workers().count(), runs))
