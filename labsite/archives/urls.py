from django.urls import path

from labsite.archives import views
from labsite.experiments.urls import EXPERIMENT

urlpatterns = [
    path("experiments/import/", views.upload, name="import"),
    path(f"{EXPERIMENT}archive.zip", views.export, name="archive"),
]
