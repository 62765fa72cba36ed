"""How long work will take."""

from django.conf import settings
from django.db.models import Sum

from labsite.experiments.models import Experiment, Status


def estimated_seconds(study_name: str, cost: float, runs: int) -> float:
    """The engine's estimate, corrected by how this lab's last experiments of the study really went."""
    recent = Experiment.objects.filter(study_name=study_name, status=Status.DONE).order_by("-pk")[:20]
    past = recent.aggregate(seconds=Sum("seconds", default=0.0), cost=Sum("cost", default=0.0))
    prior = 20  # Seconds of trust in the engine's own figure.
    return float(cost * (past["seconds"] + prior) / (past["cost"] + prior)) / _parallel(runs)


def seconds_left(experiment: Experiment) -> float:
    left = 1 - experiment.progress
    if experiment.progress < 0.15:  # Early generations are too quick to go by.
        return estimated_seconds(experiment.study_name, experiment.cost * left, experiment.run_count)
    return experiment.seconds * left / experiment.progress / _parallel(experiment.run_count)


def _parallel(runs: int) -> int:
    return max(1, min(int(settings.WORKERS), runs))
