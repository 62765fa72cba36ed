"""Getting in, and looking after one's own account."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from labsite.accounts.forms import JoinForm, SignInForm
from labsite.accounts.models import ApiToken, Invitation
from labsite.accounts.owner import user_for
from labsite.experiments.forms import NameForm


class SignIn(auth_views.LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        token = request.GET.get("token")
        if token and (user := user_for(token)):
            login(request, user)
        if request.user.is_authenticated:
            return redirect(self.get_success_url())
        return self.render_to_response(
            self.get_context_data(refused=bool(token)), status=403 if token else 200
        )


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    get_object_or_404(Invitation.valid(), token=token)
    form = JoinForm(request.POST or None)
    if form.is_valid():
        login(request, form.save())
        return redirect("home")
    return render(request, "accounts/join.html", {"form": form})


def account(request: HttpRequest, new_token: str = "") -> HttpResponse:
    user = cast(User, request.user)
    posted = None if new_token else request.POST or None
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, posted)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
        field.help_text = ""
    tokens = ApiToken.objects.filter(user=user).order_by("-pk")
    return render(request, "accounts/account.html", {"form": form, "tokens": tokens, "new_token": new_token})


@require_POST
def make_token(request: HttpRequest) -> HttpResponse:
    naming = NameForm(request.POST)
    name = naming.cleaned_data["name"] if naming.is_valid() else "Unnamed"
    return account(request, ApiToken.issue(cast(User, request.user), name))


@require_POST
def revoke_token(request: HttpRequest, number: int) -> HttpResponse:
    get_object_or_404(ApiToken, user=request.user, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
