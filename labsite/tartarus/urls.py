from django.urls import path

from labsite.experiments.urls import RUN
from labsite.tartarus import views

INDIVIDUAL = f"{RUN}generations/<int:generation>/"

urlpatterns = [
    path(INDIVIDUAL, views.individual_page, name="individual"),
    path(f"{INDIVIDUAL}program.lisp", views.individual_file, name="individual-file"),
]
