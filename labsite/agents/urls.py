from django.urls import path

from labsite.agents import cell, play, records, views, workbench
from labsite.analysis import views as analyses
from labsite.experiments.urls import EXPERIMENT, RUN

INDIVIDUAL = f"{RUN}generations/<int:generation>/"

urlpatterns = [
    path(INDIVIDUAL, views.individual_page, name="individual"),
    path(f"{INDIVIDUAL}analyse/", views.analyse_individual, name="analyse-individual"),
    path(f"{EXPERIMENT}matrix/<slug:cell>/", cell.cell_page, name="cell"),
    path(f"{EXPERIMENT}matrix/<slug:cell>/<int:replicate>/", cell.cell_page, name="cell"),
    path(f"{EXPERIMENT}champions/", views.champions_page, name="champions"),
    path(f"{EXPERIMENT}champions/analyse/", views.analyse_champions, name="analyse-champions"),
    path(f"{RUN}agent/", views.analysed_agent, name="analysed-agent"),
    path(f"{RUN}agent/analyse/", analyses.analyse_again, name="analyse-again"),
    path(f"{EXPERIMENT}analyse/", analyses.analyse_again, name="analyse-again"),
    path(f"{RUN}history/", analyses.history_page, name="history"),
    path(f"{RUN}history/analyse/", analyses.analyse_history, name="analyse-history"),
    path("examples/<slug:example>/", views.example_page, name="example"),
    path("workbench/", workbench.workbench, name="workbench"),
    path("play/", play.play, name="play"),
    path("records/", records.records_page, name="records"),
]
