"""The worlds of docs/adding-a-world.md, as the page has them."""

import re
import sys
from types import ModuleType

from tests.processes import CHECKOUT

PAGE = (CHECKOUT / "docs" / "adding-a-world.md").read_text()
SOURCES = dict(
    zip(("beacon", "guess", "rhythm"), re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), strict=True)
)


def page_world(name, old="", new=""):
    """One of them, with an edit, and in no registry."""
    assert old in SOURCES[name]
    module = sys.modules[f"page_{name}"] = ModuleType(f"page_{name}")
    exec(compile(SOURCES[name].replace(old, new), f"{name}.py", "exec"), vars(module))
    return getattr(module, name.title())()
