"""The lecturer's forms for an assignment."""

from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from labsite.course.models import MOST_HAND_INS, Assignment
from labsite.experiments.forms import LinesField

LONGEST_TEXT = 20_000
LAST_YEAR = 2999


@cache
def _zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ("UTC", *places)]


class AssignmentForm(forms.ModelForm):  # type: ignore[type-arg]
    """What may change after an assignment is set. Its world may not, since the scores rest on it."""

    text = LinesField(
        max_length=LONGEST_TEXT,
        required=False,
        widget=forms.Textarea({"rows": 6, "data-longest": LONGEST_TEXT}),
        help_text="What students should do. Line breaks are kept, and web addresses become links.",
    )
    deadline = forms.DateTimeField(
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        help_text="Blank is none. After it, hand-ins are refused.",
    )
    time_zone = forms.ChoiceField(
        choices=_zones, help_text="Of the deadline. Students also see it in theirs."
    )
    most_hand_ins = forms.IntegerField(
        label="Hand-ins for each student",
        min_value=1,
        max_value=MOST_HAND_INS,
        help_text="The last one counts. With few, nobody can fit an agent to the hidden episodes.",
    )

    class Meta:
        model = Assignment
        fields = ["title", "text", "deadline", "time_zone", "most_hand_ins", "shows_names"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        del self.fields["text"].widget.attrs["maxlength"]  # It would cut what is pasted.
        if deadline := self.instance.deadline:
            self.initial["deadline"] = timezone.make_naive(deadline, ZoneInfo(self.instance.time_zone))

    def full_clean(self) -> None:
        """The deadline is read in the chosen zone, which refuses an hour that its clocks skip or repeat."""
        zone = self.data.get("time_zone", "")
        with timezone.override(zone if zone in dict(_zones()) else "UTC"):
            super().full_clean()

    def clean_deadline(self) -> Any:
        deadline = self.cleaned_data["deadline"]
        if deadline and not 2000 <= deadline.year <= LAST_YEAR:
            raise ValidationError(f"The year should be from 2000 to {LAST_YEAR}.")
        if deadline and not self.instance.pk and deadline <= timezone.now():
            raise ValidationError("This time has passed. Check the date and the time zone.")
        return deadline
