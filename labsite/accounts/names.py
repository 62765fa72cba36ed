"""Members' names, which letter case and Unicode's normal forms do not tell apart."""

from unicodedata import normalize

from django.contrib.auth.models import User


def folded(name: str) -> str:
    return normalize("NFKC", normalize("NFKD", name).casefold())


def stored_name(typed: str) -> str | None:
    """Databases fold ASCII alone. Older labs may hold two names that fold alike, so the exact one wins."""
    wanted, names = folded(typed), User.objects.order_by("pk").values_list("username", flat=True)
    alike = [name for name in names if folded(name) == wanted]
    return typed if typed in alike else next(iter(alike), None)
