from django.urls import path

from labsite.agents.urls import INDIVIDUAL
from labsite.course import entries, setting, views
from labsite.experiments.urls import RUN

ASSIGNMENT = "assignments/<int:number>/"

urlpatterns = [
    path("assignments/", views.assignment_list, name="assignments"),
    path("assignments/new/", setting.new_assignment, name="new-assignment"),
    path(ASSIGNMENT, views.assignment_page, name="assignment"),
    path(f"{ASSIGNMENT}edit/", setting.edit_assignment, name="edit-assignment"),
    path(f"{ASSIGNMENT}delete/", setting.delete_assignment, name="delete-assignment"),
    path(f"{ASSIGNMENT}score-again/", setting.score_again, name="score-again"),
    path(f"{ASSIGNMENT}results.csv", setting.results, name="assignment-results"),
    path(f"{ASSIGNMENT}hand-ins/<int:hand_in>/", entries.hand_in_page, name="hand-in"),
    path(f"{ASSIGNMENT}baselines/<slug:key>/", entries.baseline_page, name="baseline"),
    path(f"{INDIVIDUAL}hand-in/", entries.hand_in_individual, name="hand-in-individual"),
    path(f"{RUN}agent/hand-in/", entries.hand_in_analysed, name="hand-in-analysed"),
]
