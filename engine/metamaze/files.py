"""Maze files: our JSON, in and out, and the original study's text, in."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, islice

from pydantic import TypeAdapter, ValidationError

from engine.errors import InputError
from engine.keywords import as_keyword, lower_keys
from engine.metamaze.maze import Maze
from engine.metamaze.original import read_original
from engine.metamaze.solving import GivenMaze

FORMAT, VERSION = "metamazes", 1
MAX_MAZES = 2000
MAX_CHARACTERS = 20_000_000
_GIVEN = TypeAdapter[Maze](GivenMaze)


def write_mazes(mazes: Iterable[Maze]) -> str:
    """One maze a line. Numbers are left out if reading would give the same: 0, 1, 2 at each size."""
    mazes, places = list(mazes), defaultdict[tuple[int, int], Iterator[int]](count)
    implied = all(maze.number == next(places[maze.doors, maze.rooms]) for maze in mazes)
    left_out = {"number"} if implied else None
    lines = ",\n".join(maze.model_dump_json(exclude_none=True, exclude=left_out) for maze in mazes)
    return f'{{"format": "{FORMAT}", "version": {VERSION}, "mazes": [\n{lines}\n]}}\n'


def read_mazes(text: str) -> tuple[Maze, ...]:
    """The mazes of a file in either format. Raises InputError with the line."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a maze file may have at most {MAX_CHARACTERS:,} characters")
    read = _read_json if text.lstrip().startswith("{") else read_original
    mazes = tuple(islice(read(text), MAX_MAZES + 1))
    if not mazes:
        raise InputError("the file holds no mazes", 1)
    if len(mazes) > MAX_MAZES:
        raise InputError(f"a file may hold at most {MAX_MAZES:,} mazes")
    return mazes


def _read_json(text: str) -> Iterator[Maze]:
    try:
        document = json.loads(text, object_hook=lower_keys)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", error.lineno, error.colno) from None
    except RecursionError, ValueError:
        raise InputError("the JSON is nested too deeply, or has an enormous number", 1) from None
    if as_keyword(document.get("format")) != FORMAT or not isinstance(document.get("mazes"), list):
        raise InputError(f'not a maze file: expected "format": "{FORMAT}" and a list of "mazes"', 1)
    if document.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise InputError(f"only version {VERSION} of the maze format can be read", 1)
    for number, fields in enumerate(document["mazes"]):
        try:
            yield _GIVEN.validate_python(fields)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            place = " ".join(map(str, ("maze", number, *first["loc"])))[:80]
            cause = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{place}: {cause}", _line_of_maze(text, number)) from None


def _line_of_maze(text: str, number: int) -> int:
    """The line on which a maze begins. The JSON module keeps no positions, so skip the mazes before it."""
    if not (opening := re.search(r'"mazes"\s*:\s*\[\s*', text, re.IGNORECASE)):
        return 1
    position, decoder, gap = opening.end(), json.JSONDecoder(), re.compile(r"[\s,]*")
    try:
        for _ in range(number):
            end = decoder.raw_decode(text, position)[1]
            position = next(gap.finditer(text, end)).end()
    except json.JSONDecodeError:  # The key occurs twice, and this was not the list that counts.
        return 1
    return text.count("\n", 0, position) + 1
