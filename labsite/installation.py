"""Whether this is a checkout or an installed package, and so what its user types."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
IS_CHECKOUT = (CHECKOUT / "lab").is_file() and (CHECKOUT / "manage.py").is_file()
COMMAND = "./lab" if IS_CHECKOUT else "mnemolab"
