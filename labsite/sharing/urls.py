from django.urls import path

from labsite.experiments.urls import EXPERIMENT, RUN
from labsite.sharing import views

urlpatterns = [
    path(f"{EXPERIMENT}share/", views.share, name="share"),
    path(f"{RUN}share/", views.share, name="share"),
    path(f"{EXPERIMENT}links/<int:link>/revoke/", views.revoke, name="revoke"),
    path(f"{RUN}links/<int:link>/revoke/", views.revoke, name="revoke"),
]
