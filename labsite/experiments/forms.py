from django import forms


class NameForm(forms.Form):
    name = forms.CharField(max_length=200, error_messages={"required": "Give the experiment a name."})

    @property
    def problem(self) -> str:
        return " ".join(map(str, self.errors.get("name", [])))
