from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from labsite.accounts.models import Allowance, SignInAttempt
from labsite.accounts.names import stored_name
from labsite.accounts.owner import lab_owner

WINDOW_MINUTES = 15
MOST_FOR_A_NAME = 10
MOST_FROM_AN_ADDRESS = 200  # A whole class may share one.
NAME_TAKEN = "That name is taken."


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The name or the password is wrong.",
        "inactive": "Your account is suspended. Ask the lab's owner to let you back in.",
    }

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        return stored_name(typed) or typed

    def clean(self) -> dict[str, Any]:
        assert self.request
        name, address = (
            SignInAttempt.name_for(self.cleaned_data.get("username", "")),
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
        # Django's own check answers a suspended member as it does a wrong password.
        suspended = User.objects.filter(username=self.cleaned_data.get("username"), is_active=False).first()
        if not suspended:
            super().clean()
        elif suspended.check_password(self.cleaned_data.get("password", "")):
            self.user_cache = suspended
        else:
            raise self.get_invalid_login_error()
        if self.user_cache:
            attempts.filter(name=name).delete()
            self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data


class JoinForm(BaseUserCreationForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "One that the lab's owner will recognise. No spaces."
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""
        self.fields["username"].error_messages["unique"] = NAME_TAKEN

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if stored_name(name):
            raise forms.ValidationError(NAME_TAKEN)
        return name

    def admit(self) -> User | None:
        """The new member, unless someone else has taken the name since the form was checked."""
        member: User = self.save(commit=False)  # Hashing is slow, so it comes before the lock.
        with transaction.atomic():
            User.objects.select_for_update(no_key=True).get(pk=lab_owner().pk)  # One joins at a time.
            if stored_name(member.username):
                self.add_error("username", NAME_TAKEN)
                return None
            member.save()
        return member


class TokenForm(forms.Form):
    name = forms.CharField(max_length=200)


class AllowanceForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Allowance
        fields = ["hours"]
        labels = {"hours": "CPU hours of unfinished work for each member"}
