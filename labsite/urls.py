from django.urls import include, path

from labsite import api, views

handler400 = views.bad_request

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("guide/<slug:paper>/", views.guide, name="guide"),
    path("api/", api.urls),
    path("", include("labsite.accounts.urls")),
    path("", include("labsite.classroom.urls")),
    path("", include("labsite.course.urls")),
    path("", include("labsite.experiments.urls")),
    path("", include("labsite.sharing.urls")),
    path("", include("labsite.comparison.urls")),
    path("", include("labsite.archives.urls")),
    path("", include("labsite.agents.urls")),
    path("", include("labsite.metamaze.urls")),
]
