"""Each text is blanked as it moves, so that the database reuses the space and needs little more."""

from typing import Any

from django.db import migrations

from labsite.tartarus.models import agent_digest


def move_agents(apps: Any, schema_editor: Any) -> None:
    agents = apps.get_model("tartarus", "StoredAgent").objects
    holders = [apps.get_model("tartarus", name) for name in ("Individual", "Champion")]
    runs = apps.get_model("experiments", "Run").objects.filter(experiment__study_name="tartarus")
    with schema_editor.connection.cursor() as cursor:
        for run in list(runs.values_list("pk", flat=True)):
            rows = {
                model: list(model.objects.filter(run=run).values_list("pk", "program")) for model in holders
            }
            texts = dict.fromkeys(text for found in rows.values() for _, text in found)
            made = agents.bulk_create(
                agents.model(run_id=run, digest=agent_digest(text), text=text) for text in texts
            )
            numbers = {agent.text: agent.pk for agent in made}
            for model, found in rows.items():
                cursor.executemany(
                    f"UPDATE {model._meta.db_table} SET agent_id = %s, program = '' WHERE id = %s",
                    [(numbers[text], pk) for pk, text in found],
                )


class Migration(migrations.Migration):
    dependencies = [("tartarus", "0002_stored_agents")]
    operations = [migrations.RunPython(move_agents)]
