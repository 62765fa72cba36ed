"""Getting in, and looking after one's own account."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from labsite.accounts.cookies import EXERCISE, NEW_TOKEN
from labsite.accounts.forms import JoinForm, SignInForm, TokenForm
from labsite.accounts.models import ApiToken, Invitation
from labsite.accounts.owner import use_link
from labsite.addresses import is_in_lab, public_url


class SignIn(auth_views.LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        token = request.GET.get("token")
        if token and request.method == "GET" and (owner := use_link(token)):
            login(request, owner)
        if request.user.is_superuser or (request.user.is_authenticated and not token):
            return redirect(self.get_success_url())
        response = self.render_to_response(
            self.get_context_data(refused=bool(token)), status=403 if token else 200
        )
        if (wanted := self.get_redirect_url()).startswith(f"{reverse('new')}?"):
            EXERCISE.give(response, wanted)
        return response

    def get_redirect_url(self) -> str:  # type: ignore[override]  # The stubs are of a later Django.
        wanted = super().get_redirect_url()
        return wanted if is_in_lab(self.request, wanted) else ""

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        lab_address = public_url(self.request, reverse("home")).removesuffix("/")
        return super().get_context_data(lab_address=lab_address, **context)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        EXERCISE.drop(response := super().form_valid(form))
        return response


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    if not Invitation.valid().filter(token=token).exists():
        return render(request, "accounts/invitation_ended.html", status=404)
    form = JoinForm(request.POST or None)
    if form.is_valid() and (member := form.admit()):
        login(request, member)
        EXERCISE.drop(response := redirect(EXERCISE.read(request) or "home"))
        return response
    return render(request, "accounts/join.html", {"form": form})


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    NEW_TOKEN.drop(response := redirect("home"))
    return response


def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
        field.help_text = ""
    tokens = ApiToken.objects.filter(user=user).order_by("-pk")
    new_token = NEW_TOKEN.read(request)
    if ApiToken.user_for(new_token) != user:  # It is revoked, or was made by the browser's last user.
        new_token = ""
    return render(request, "accounts/account.html", {"form": form, "tokens": tokens, "new_token": new_token})


@require_POST
def make_token(request: HttpRequest) -> HttpResponse:
    naming = TokenForm(request.POST)
    name = naming.cleaned_data["name"] if naming.is_valid() else "Unnamed"
    NEW_TOKEN.give(response := redirect("account"), ApiToken.issue(cast(User, request.user), name))
    return response


@require_POST
def revoke_token(request: HttpRequest, number: int) -> HttpResponse:
    get_object_or_404(ApiToken, user=request.user, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
