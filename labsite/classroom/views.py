"""The class page, where the lab's owner invites and looks after members."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.http import require_POST, require_safe

from labsite.accounts.forms import AllowanceForm
from labsite.accounts.models import Allowance, ApiToken, Invitation, SignInAttempt
from labsite.addresses import is_loopback, public_url
from labsite.experiments import lifecycle
from labsite.experiments.models import ACTIVE

View = Callable[..., HttpResponseBase]


def for_lab_owner(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise Http404
        return view(request, **parts)

    return checked


@for_lab_owner
def class_page(request: HttpRequest) -> HttpResponse:
    form = AllowanceForm(request.POST or None, instance=Allowance.current())
    if form.is_valid():
        form.save()
        messages.success(request, "The limit is saved.")
        return redirect("class")
    lasting = Q(experiment__expires=None)
    listed = lasting & Q(experiment__parent=None)
    at_work = Q(experiment__status__in=ACTIVE) | Q(experiment__extension__status__in=ACTIVE)
    members = User.objects.filter(is_superuser=False).annotate(
        experiments=Count("experiment", filter=listed),
        active=Count("experiment", filter=listed & at_work),
        seconds=Sum("experiment__seconds", filter=lasting),
    )
    context = {
        "form": form,
        "members": members.order_by("username"),
        "invitations": [(each, public_url(request, each.get_absolute_url())) for each in Invitation.valid()],
        "loopback": is_loopback(request),
    }
    return render(request, "accounts/class.html", context)


@for_lab_owner
@require_POST
def invite(request: HttpRequest) -> HttpResponse:
    Invitation.objects.create()
    return redirect("class")


@for_lab_owner
@require_POST
def withdraw(request: HttpRequest, number: int) -> HttpResponse:
    Invitation.objects.filter(pk=number).delete()
    messages.success(request, "The invitation is withdrawn. Accounts already made stay.")
    return redirect("class")


@for_lab_owner
@require_POST
@transaction.atomic
def reset_password(request: HttpRequest, number: int) -> HttpResponse:
    member = _member(number)
    member.set_unusable_password()
    member.save(update_fields=["password"])
    _end_sessions_and_tokens(member)
    SignInAttempt.objects.filter(name=SignInAttempt.name_for(member.username)).delete()
    return redirect("reset-link", member.pk)


@for_lab_owner
@require_safe
def reset_link(request: HttpRequest, number: int) -> HttpResponse:
    """Nothing is stored: every link shown here works until the password is chosen, or is reset again."""
    member = _member(number)
    if member.has_usable_password():
        messages.info(request, f"{member.username} has chosen a password.")
        return redirect("class")
    parts = urlsafe_base64_encode(str(member.pk).encode()), default_token_generator.make_token(member)
    link = public_url(request, reverse("choose-password", args=parts))
    context = {"member": member, "link": link, "loopback": is_loopback(request)}
    return render(request, "accounts/reset_link.html", context)


@for_lab_owner
@require_POST
def set_access(request: HttpRequest, number: int) -> HttpResponse:
    member, is_allowed = _member(number), "allowed" in request.POST
    with transaction.atomic():
        if User.objects.filter(pk=member.pk, is_active=not is_allowed).update(is_active=is_allowed):
            # On the way back too: a reset link, or a sign-in under way, can start a session meanwhile.
            _end_sessions_and_tokens(member)
    if not is_allowed:
        for experiment in member.experiment_set.filter(status__in=ACTIVE):
            lifecycle.cancel(experiment)
    messages.success(request, f"{member.username} {'can sign in again' if is_allowed else 'is suspended'}.")
    return redirect("class")


def _member(number: int) -> User:
    return get_object_or_404(User, pk=number, is_superuser=False)


def _end_sessions_and_tokens(member: User) -> None:
    ApiToken.objects.filter(user=member).delete()
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(member.pk):
            session.delete()
