from typing import Any

from django import forms


class LinesField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser sends two characters for each line end, which must count as one."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)
    notes = LinesField(max_length=20_000, required=False)

    @property
    def problem(self) -> str:
        return " ".join(
            f"{field.title()}: {error}" for field, errors in self.errors.items() for error in errors
        )


class FilterForm(forms.Form):
    search = forms.CharField(max_length=200, required=False)
    status = forms.CharField(max_length=40, required=False)
    study = forms.CharField(max_length=40, required=False)
    member = forms.CharField(max_length=150, required=False)
