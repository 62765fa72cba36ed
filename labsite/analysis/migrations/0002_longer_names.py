from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0001_initial")]

    operations = [
        migrations.AlterField("modeltest", name, models.CharField(max_length=80))
        for name in ("fact", "holder")
    ]
