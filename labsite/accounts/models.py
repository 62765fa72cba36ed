import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Self

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from labsite.accounts.names import folded

INVITATION_LIFETIME = timedelta(days=14)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def invitation_expiry() -> datetime:
    return timezone.now() + INVITATION_LIFETIME


class Invitation(models.Model):
    """Lets anyone who has it make an account, so that one link serves a whole class."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    expires = models.DateTimeField(default=invitation_expiry)

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])

    @classmethod
    def valid(cls) -> models.QuerySet[Self]:
        return cls.objects.filter(expires__gt=timezone.now())


class ApiToken(models.Model):
    """Only a digest is kept, so a copy of the database gives no access."""

    user = models.ForeignKey(User, models.CASCADE)
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        token = new_token()
        cls.objects.create(user=user, name=name, digest=digest_of(token))
        return token

    @classmethod
    def user_for(cls, token: str) -> User | None:
        return User.objects.filter(apitoken__digest=digest_of(token), is_active=True).first()


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class OwnerLink(models.Model):
    """At most one row: the owner's latest sign-in link, until it is used."""

    digest = models.CharField(max_length=64)
    expires = models.DateTimeField()


class SignInAttempt(models.Model):
    """A sign-in that has not succeeded. The name is a digest, since people mistype passwords into it."""

    name = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    time = models.DateTimeField(auto_now_add=True)

    @staticmethod
    def name_for(typed: str) -> str:
        return digest_of(folded(typed))


class Allowance(models.Model):
    """One row: the unfinished work that each member may have at a time."""

    hours = models.FloatField(default=2, validators=[MinValueValidator(0.01), MaxValueValidator(10_000)])

    @classmethod
    def current(cls) -> Self:
        return cls.objects.filter(pk=1).first() or cls(pk=1)
