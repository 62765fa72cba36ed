"""What the installed plug-ins add, and which of them are broken."""

from engine.plugins import Problem
from engine.studies.choosing import complete
from engine.studies.registry import STUDIES
from engine.studies.stand_ins import REGISTRIES
from engine.studies.warming import problems_in_warming


def problems() -> list[Problem]:
    for study in STUDIES.values():
        complete(study.config_type)  # It finds the names that clash.
    found = [problem for registry in REGISTRIES.values() for problem in registry.problems]
    return list(dict.fromkeys([*found, *problems_in_warming()]))


def working() -> list[tuple[str, str, int, str]]:
    """The noun, name, version and origin of each."""
    broken = {(problem.noun, problem.origin) for problem in problems()}
    return [
        (noun, name, registry[name].version, origin)
        for noun, registry in REGISTRIES.items()
        for name, origin in registry.origins.items()
        if (noun, origin) not in broken
    ]
