from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tartarus", "0006_effort_and_held_out_scores")]
    operations = [
        migrations.AddField("champion", "memory_share", models.FloatField(null=True)),
        migrations.AddField("champion", "diversity", models.FloatField(null=True)),
        migrations.AddField("champion", "steps", models.PositiveBigIntegerField(null=True)),
    ]
