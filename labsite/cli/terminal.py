"""What all commands share: refusing bad input, typed settings, and compiling."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress

from engine.errors import InputError
lazy from engine.studies.installed import problems
lazy from engine.studies.warming import compile_kernels, uncompiled


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def typed_settings(changes: Iterable[str]) -> dict[str, str]:
    settings = {}
    for change in changes:
        name, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set {change}: write it as KEY=VALUE")
        settings[name.strip().lower()] = value
    return settings


def report_broken_plug_ins() -> bool:

    for problem in (found := problems()):
        print(problem, file=sys.stderr)
    return bool(found)


def compile_if_needed(studies: Iterable[str]) -> None:

    if needed := uncompiled(studies):
        print("Compiling the kernels for this processor (once, under a minute)...", file=sys.stderr)
        with suppress(BrokenExecutor):  # A compiler was killed. What it left is compiled at first use.
            compile_kernels(needed)
