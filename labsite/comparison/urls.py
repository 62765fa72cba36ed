from django.urls import path

from labsite.comparison import views
from labsite.experiments.urls import EXPERIMENT

urlpatterns = [
    path("experiments/compare/", views.across_experiments, name="compare-across"),
    path(f"{EXPERIMENT}compare/", views.within_experiment, name="compare"),
]
