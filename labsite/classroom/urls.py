from django.urls import path

from labsite.classroom import views

urlpatterns = [
    path("class/", views.class_page, name="class"),
    path("class/invitations/", views.invite, name="invite"),
    path("class/invitations/<int:number>/withdraw/", views.withdraw, name="withdraw"),
    path("class/members/<int:number>/reset/", views.reset_password, name="reset-password"),
    path("class/members/<int:number>/reset-link/", views.reset_link, name="reset-link"),
    path("class/members/<int:number>/access/", views.set_access, name="set-access"),
]
