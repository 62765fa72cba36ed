"""The class page, where the lab's owner invites and looks after members."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.http import require_POST

from labsite.accounts.forms import AllowanceForm
from labsite.accounts.models import Allowance, ApiToken, Invitation, SignInAttempt, digest_of
from labsite.addresses import is_loopback, public_url
from labsite.experiments import lifecycle
from labsite.experiments.models import ACTIVE

View = Callable[..., HttpResponse]


def for_lab_owner(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **parts: Any) -> HttpResponse:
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
    listed = Q(experiment__parent=None)
    members = User.objects.filter(is_superuser=False).annotate(
        experiments=Count("experiment", filter=listed),
        active=Count("experiment", filter=listed & Q(experiment__status__in=ACTIVE)),
        seconds=Sum("experiment__seconds"),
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
def reset_password(request: HttpRequest, number: int) -> HttpResponse:
    """End the old password, with its sessions and tokens, and make a link that sets a new one."""
    member = get_object_or_404(User, pk=number, is_superuser=False)
    member.set_unusable_password()
    member.save()
    ApiToken.objects.filter(user=member).delete()
    SignInAttempt.objects.filter(name=digest_of(member.username.lower())).delete()
    parts = urlsafe_base64_encode(str(member.pk).encode()), default_token_generator.make_token(member)
    link = public_url(request, reverse("choose-password", args=parts))
    return render(request, "accounts/reset_link.html", {"member": member, "link": link})


@for_lab_owner
@require_POST
def set_access(request: HttpRequest, number: int) -> HttpResponse:
    member = get_object_or_404(User, pk=number, is_superuser=False)
    member.is_active = "allowed" in request.POST
    member.save()
    if not member.is_active:
        for experiment in member.experiment_set.filter(status__in=ACTIVE):
            lifecycle.cancel(experiment)
    return redirect("class")
