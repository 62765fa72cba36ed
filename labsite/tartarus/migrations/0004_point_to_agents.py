from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tartarus", "0003_move_agents")]
    operations = [
        operation
        for name in ("individual", "champion")
        for operation in (
            migrations.RemoveField(name, "program"),
            migrations.RenameField(name, "agent", "program"),
            migrations.AlterField(
                name,
                "program",
                models.ForeignKey("tartarus.storedagent", models.DO_NOTHING, related_name="+"),
            ),
        )
    ]
