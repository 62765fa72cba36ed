"""`lab presets NAME`: a preset as a config file, with the form's help as comments."""

import textwrap
from functools import reduce
from operator import getitem

import tomli_w

from engine.studies.configs import make_study, preset_config
from labsite.experiments.form_layout import all_sections


def explained_config(preset: str) -> str:
    study = make_study(preset_config(preset))
    settings, lines = study.as_dict(), [f'study = "{study.config.study}"']
    for section in all_sections(study, {}):
        lines += ["", f"### {section.title}"]
        for field in section.inputs:
            choices = " | ".join(value for value, _ in field.choices if "," not in value)
            notes = "; ".join(filter(None, (field.limits or choices, field.source)))
            words = f"{field.help} ({notes})" if notes else field.help
            value = reduce(getitem, field.name.split("."), settings)
            lines += ["", *textwrap.wrap(words, 100, initial_indent="# ", subsequent_indent="# ")]
            lines.append(
                tomli_w.dumps({"_": "auto" if value is None else value}).replace("_", field.name, 1).strip()
            )
    return "\n".join(lines)
