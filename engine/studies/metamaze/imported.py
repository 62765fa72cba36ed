"""The mazes that an experiment was given. They stay JSON until one is wanted, because checking is slow."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from statistics import fmean
from typing import Any

from pydantic import GetCoreSchemaHandler, ValidatorFunctionWrapHandler
from pydantic_core import CoreSchema, core_schema

from engine.metamaze.discovery import TypicalMaze
from engine.metamaze.files import MAX_MAZES
from engine.metamaze.maze import Maze
from engine.metamaze.solving import GivenMaze

MazeJson = Mapping[str, Any]


class ImportedMazes:
    """As a config's field, it is made from any list of mazes, and is dumped as one."""

    def __init__(self, checked: Sequence[MazeJson] = ()) -> None:
        self.checked = list(checked)

    def __len__(self) -> int:
        return len(self.checked)

    def __iter__(self) -> Iterator[Maze]:
        return map(Maze.model_validate, self.checked)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ImportedMazes):
            return self.checked == other.checked
        return tuple(self) == other

    @cached_property
    def by_size(self) -> dict[tuple[int, int], list[MazeJson]]:
        """By doors and rooms. Each has its number, and they are in that order."""
        grouped = defaultdict(list)
        for maze in self.checked:
            grouped[maze["doors"], maze["rooms"]].append(maze)
        return {size: _numbered(grouped[size]) for size in sorted(grouped)}

    @cached_property
    def typical(self) -> dict[tuple[int, int], TypicalMaze]:
        return {
            size: TypicalMaze(
                fmean(len(maze["links"]) for maze in mazes),
                fmean(len(maze["paths"]) for maze in mazes),
                fmean(len(path["doors"]) for maze in mazes for path in maze["paths"]),
            )
            for size, mazes in self.by_size.items()
        }

    @property
    def json_bytes(self) -> float:
        return sum(len(self.by_size[size]) * maze.json_bytes for size, maze in self.typical.items())

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        def check(given: object, as_mazes: ValidatorFunctionWrapHandler) -> ImportedMazes:
            if isinstance(given, cls):
                return given
            return cls([maze.model_dump(mode="json") for maze in as_mazes(given)])

        return core_schema.no_info_wrap_validator_function(
            check,
            core_schema.list_schema(handler.generate_schema(GivenMaze), max_length=MAX_MAZES),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda mazes: mazes.checked),
        )


def _numbered(mazes: Sequence[MazeJson]) -> list[MazeJson]:
    """Those without a number count from 0. One whose number an earlier maze has gets the lowest free one."""
    numbered: dict[int, MazeJson] = {}
    places, displaced = count(), []
    for maze in mazes:
        if (number := maze["number"] if "number" in maze else next(places)) in numbered:
            displaced.append(maze)
        else:
            numbered[number] = maze
    free = (number for number in count() if number not in numbered)
    numbered |= dict(zip(free, displaced, strict=False))
    return [{**numbered[number], "number": number} for number in sorted(numbered)]
