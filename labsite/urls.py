from django.contrib.auth.views import LogoutView
from django.urls import include, path

from labsite import views
from labsite.accounts import views as accounts

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("", include("labsite.experiments.urls")),
    path("", include("labsite.tartarus.urls")),
    path("", include("labsite.metamaze.urls")),
]
