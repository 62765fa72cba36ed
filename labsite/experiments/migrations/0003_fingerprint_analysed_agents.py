"""Analyses were found by all their agents together, and are now found by each."""

import hashlib
import json
from typing import Any

from django.db import migrations

USUAL_WORLD = {"board_size": 6, "boxes": None, "steps": None, "allow_blocks": False, "rim_starts": False}


def fingerprint_runs(apps: Any, schema_editor: Any) -> None:
    children = apps.get_model("experiments", "Experiment").objects.exclude(parent=None)
    for analysis in children.filter(study_name="analysis").iterator(10):
        world = {
            name: analysis.config[name]
            for name, usual in USUAL_WORLD.items()
            if analysis.config[name] != usual
        }
        for subject in analysis.config["subjects"]:
            known_by = json.dumps([world, subject["name"], subject["text"]], sort_keys=True)
            analysis.runs.filter(key=subject["name"]).update(
                fingerprint=hashlib.sha256(known_by.encode()).hexdigest()
            )


class Migration(migrations.Migration):
    dependencies = [("experiments", "0002_extensions_and_removal")]
    operations = [migrations.RunPython(fingerprint_runs)]
