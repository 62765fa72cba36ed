from django.db import models


class Submission(models.Model):
    """A form that was sent lately. Without the form itself, a row tells nothing."""

    digest = models.CharField(max_length=64, unique=True)
    received = models.DateTimeField(auto_now_add=True, db_index=True)
    answer = models.BinaryField(null=True)  # Encrypted; null while the form is being acted on.
