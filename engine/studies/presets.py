"""Ready-made experiments. A setting that a preset leaves out has its default."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    title: str
    about: str
    config: Mapping[str, Any]


PRESETS = {
    "teller": Preset(
        "Reproduce Teller",
        "Four kinds of agent, with and without memory, each evolved 10 times for 80 generations.",
        {"study": "tartarus"},
    ),
    "teller-quick": Preset(
        "Teller, quickly",
        "The same four agents in small populations, three times each. It ends in seconds.",
        {"study": "tartarus", "replicates": 3, "generations": 30, "population": 300},
    ),
}
