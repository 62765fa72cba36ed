"""The first of three steps that store each agent once: PostgreSQL cannot change rows and tables together."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tartarus", "0001_initial")]
    operations = [
        migrations.CreateModel(
            "StoredAgent",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("text", models.TextField()),
                (
                    "run",
                    models.ForeignKey("experiments.run", models.CASCADE, related_name="+", db_index=False),
                ),
            ],
            {"constraints": [models.UniqueConstraint(fields=("run", "digest"), name="one_row_an_agent")]},
        ),
        *(
            migrations.AddField(
                name,
                "agent",
                models.ForeignKey("tartarus.storedagent", models.DO_NOTHING, null=True, related_name="+"),
            )
            for name in ("individual", "champion")
        ),
    ]
