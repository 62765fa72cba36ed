"""Keeps a bare folder, such as one of results in the checkout, from hiding an editable plug-in of its name.

Python takes such a folder for a namespace package before it asks the finder that `pip install -e` adds.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder


class EditableBeforeFolders:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if path is not None:
            return None
        for finder in sys.meta_path[sys.meta_path.index(PathFinder) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, None)) and spec.origin:
                usual = PathFinder.find_spec(name)
                return spec if usual and not usual.origin else None
        return None


def prefer_editable_installs() -> None:
    if PathFinder in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), EditableBeforeFolders)
