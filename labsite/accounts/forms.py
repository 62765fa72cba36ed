from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.utils import timezone

from labsite.accounts.models import Allowance, SignInAttempt, digest_of
from labsite.accounts.owner import OWNER_NAME

WINDOW_MINUTES = 15
MOST_FOR_A_NAME = 10
MOST_FROM_AN_ADDRESS = 200  # A whole class may share one.


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The name or the password is wrong.",
    }

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        return User.objects.filter(username__iexact=typed).values_list("username", flat=True).first() or typed

    def clean(self) -> dict[str, Any]:
        assert self.request
        name, address = (
            digest_of(self.cleaned_data.get("username", "").lower()),
            self.request.META["REMOTE_ADDR"],
        )
        attempts = SignInAttempt.objects
        attempts.filter(time__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
        # Counted before the password is checked, so that parallel guesses cannot slip past.
        attempt = attempts.create(name=name, address=address)
        if (
            attempts.filter(name=name).count() > MOST_FOR_A_NAME
            or attempts.filter(address=address).count() > MOST_FROM_AN_ADDRESS
        ):
            attempt.delete()
            raise forms.ValidationError(f"Too many failed attempts. Try again in {WINDOW_MINUTES} minutes.")
        cleaned = super().clean()
        if self.user_cache:
            attempts.filter(name=name).delete()
        return cleaned


class JoinForm(UserCreationForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "One that the lab's owner will recognise. No spaces."
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        if self.cleaned_data["username"].lower() == OWNER_NAME:
            raise forms.ValidationError("That name is taken.")
        return super().clean_username()


class AllowanceForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Allowance
        fields = ["hours"]
        labels = {"hours": "CPU hours of unfinished work for each member"}
