from typing import Any

import numpy as np
from django.db import migrations, models

OLD_FIELDS, ADDED = 6, 4


def widen_totals(apps: Any, schema_editor: Any) -> None:
    """No run has a value in the new fields, so their counts and sums are zero."""
    kept = apps.get_model("tartarus", "Totals").objects
    for pk in list(kept.values_list("pk", flat=True)):
        sums = np.frombuffer(kept.get(pk=pk).sums, "<f8").reshape(-1, OLD_FIELDS)
        kept.filter(pk=pk).update(sums=np.pad(sums, [(0, 0), (0, ADDED)]).tobytes())


class Migration(migrations.Migration):
    dependencies = [("tartarus", "0005_longer_treatments")]
    operations = [
        migrations.AddField("generation", "diversity", models.FloatField(null=True)),
        migrations.AddField("generation", "held_out_score", models.FloatField(null=True)),
        migrations.AddField("generation", "steps", models.PositiveBigIntegerField(null=True)),
        migrations.AddField("generation", "evaluations", models.PositiveBigIntegerField(null=True)),
        migrations.RunPython(widen_totals),
    ]
