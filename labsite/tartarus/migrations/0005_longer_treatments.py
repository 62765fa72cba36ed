from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tartarus", "0004_point_to_agents"),
    ]

    operations = [
        migrations.AlterField(
            model_name="totals",
            name="agent",
            field=models.CharField(max_length=200),
        ),
    ]
