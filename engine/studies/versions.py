"""The versions that made a result."""

import platform
from importlib.metadata import version

LAB_VERSION = "0.2.0"


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "scipy")}
    return {"mnemolab": LAB_VERSION, "python": platform.python_version(), **libraries}
