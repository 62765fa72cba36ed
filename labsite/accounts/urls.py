from django.contrib.auth.views import PasswordResetConfirmView
from django.urls import path, reverse_lazy

from labsite.accounts import views
from labsite.snapshots import writes_on_get

choose_password = PasswordResetConfirmView.as_view(
    template_name="accounts/choose_password.html", post_reset_login=True, success_url=reverse_lazy("home")
)

urlpatterns = [
    path("sign-in/", writes_on_get(views.SignIn.as_view()), name="sign-in"),
    path("sign-out/", views.sign_out, name="sign-out"),
    path("join/<slug:token>/", views.join, name="join"),
    path("password/<slug:uidb64>/<slug:token>/", choose_password, name="choose-password"),
    path("account/", views.account, name="account"),
    path("account/tokens/", views.make_token, name="make-token"),
    path("account/tokens/<int:number>/revoke/", views.revoke_token, name="revoke-token"),
]
