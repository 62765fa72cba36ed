"""Analyses were found by all their agents together, and are now found by each."""

from typing import Any

from django.db import migrations

from engine.tartarus.settings import WorldSettings
from labsite.analysis.requests import fingerprint


def fingerprint_runs(apps: Any, schema_editor: Any) -> None:
    children = apps.get_model("experiments", "Experiment").objects.exclude(parent=None)
    for analysis in children.filter(study_name="analysis").iterator(10):
        world = WorldSettings(**{k: v for k, v in analysis.config.items() if k in WorldSettings.model_fields})
        for subject in analysis.config["subjects"]:
            analysis.runs.filter(key=subject["name"]).update(fingerprint=fingerprint(world, subject))


class Migration(migrations.Migration):
    dependencies = [("experiments", "0002_extensions_and_removal")]
    operations = [migrations.RunPython(fingerprint_runs)]
