from django import forms


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)
    notes = forms.CharField(max_length=20_000, required=False)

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
