"""Random legal configs of every study, with many of their settings at a limit."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from engine.agents.outside import as_agent
from engine.errors import InputError
from engine.examples import EXAMPLES, example_agent
from engine.gp.language import ADF, ARITY, READ, WRITE, Program
from engine.gp.settings import MAX_NODES
from engine.learners.registry import LEARNERS
from engine.metamaze.discovery import Discovery, DiscoverySettings
from engine.metamaze.files import MAX_MAZES
from engine.metamaze.maze import MAX_DOORS, MAX_ROOMS, MIN_ROOMS, Maze
from engine.metamaze.regimes import REGIMES
from engine.settings import declared_settings
from engine.studies.analysis.config import MOST_AGENTS
from engine.studies.choosing import complete
from engine.studies.configs import make_study, with_changes
from engine.studies.limits import planned_runs
from engine.studies.registry import STUDIES
from engine.studies.study import Study
from engine.tartarus.agents import read_program
from engine.tartarus.settings import WorldSettings
from engine.tartarus.world import Tartarus

KINDS = ("generational", "annealing", "controller", "discovered", "generational", "imported", "analysis")
CHANGED = 0.35  # The share of settings that leave their default.
AT_TOP, AT_BOTTOM = 0.4, 0.1  # Of those. The rest are even on a logarithmic scale.


def legal_studies(seed: int) -> Iterator[tuple[str, Study[Any]]]:
    """The kinds take turns. A config that the lab refuses is drawn again."""
    random = Random(seed)
    while True:
        for kind in KINDS:
            yield kind, _legal_study(kind, random)


def _legal_study(kind: str, random: Random) -> Study[Any]:
    while True:
        try:
            planned_runs(study := make_study(_config(kind, random)))
        except InputError:
            continue
        return study


def _config(kind: str, random: Random) -> dict[str, Any]:
    name = {"discovered": "metamaze", "imported": "metamaze", "analysis": "analysis"}.get(kind, "tartarus")
    settings = {
        setting: value
        for setting, field in declared_settings(complete(STUDIES[name].config_type))
        if random.random() < CHANGED and (value := _value(field, random)) is not None
    }
    if name == "analysis":
        settings["subjects"] = _subjects(random)
    elif name == "metamaze":
        settings |= {
            "learners": random.sample(list(LEARNERS), random.randint(1, 2)),
            "regimes": random.sample(list(REGIMES), random.randint(1, 2)),
            "rooms": [_whole(MIN_ROOMS, MAX_ROOMS, random)],
            "doors": [_whole(2, MAX_DOORS, random)],
        }
        if kind == "imported":
            settings["maze_files"] = _mazes(settings["rooms"][0], settings["doors"][0], random)
    elif kind == "controller":
        settings = {key: value for key, value in settings.items() if key not in WorldSettings.model_fields}
        settings["agents"] = ["controller"]
    else:
        agent = random.choice(["reactive", "random", "memory", "memory-adf"])
        settings |= {"agents": [agent], "search": kind}
        if agent.startswith("memory") and random.random() < 0.4:
            founder = _large_program(random, settings.get("memory_size", 20), agent == "memory-adf")
            settings |= {
                "founder": as_agent(founder, Tartarus()).stored,
                "max_nodes": MAX_NODES,
                "max_depth": 200,
            }
    if name != "analysis" and random.random() < 0.1:
        settings["seed"] = list(range(_whole(2, 200, random)))
    return with_changes({"study": name}, settings)


def _value(field: FieldInfo, random: Random) -> Any:
    if field.annotation is bool:
        return not field.default
    if get_origin(field.annotation) is Literal:
        return random.choice(get_args(field.annotation))
    limits = {
        key: getattr(rule, key) for rule in field.metadata for key in ("ge", "le") if hasattr(rule, key)
    }
    if "le" not in limits:
        return None
    if field.annotation is float:
        least = limits.get("ge", limits["le"] / 1000)
        return least + (limits["le"] - least) * (_whole(1, 1000, random) - 1) / 999
    return _whole(limits["ge"], limits["le"], random)


def _whole(least: int, most: int, random: Random) -> int:
    if (draw := random.random()) < AT_TOP + AT_BOTTOM:
        return most if draw < AT_TOP else least
    return round(math.exp(random.uniform(math.log(least + 1), math.log(most + 1)))) - 1


def _large_program(random: Random, memory_size: int, has_adf: bool) -> Program:
    """A bushy tree of reads, writes and sums, which the translator cannot make much shorter."""
    functions = [
        *read_program("(main (IF (ADD 0 0) (SUB 0 0) (LESS 0 0)))").main.replace(b"\0", b""),
        READ,
        WRITE,
    ]
    leaves = [*read_program("(main (IF UpperMiddle UpperLeft MiddleRight))").main[1:], 1, 2, memory_size - 1]

    def tree(nodes: int, symbols: list[int]) -> bytes:
        if nodes < 4:
            return bytes([random.choice(leaves)])
        arity = int(ARITY[symbol := random.choice(symbols)])
        return bytes([symbol]) + b"".join(tree((nodes - 1) // arity, symbols) for _ in range(arity))

    main = tree(_whole(100, MAX_NODES, random), functions + [ADF] * has_adf)
    return Program(main, tree(_whole(10, 500, random), functions) if has_adf else b"", memory_size)


def _subjects(random: Random) -> list[dict[str, str]]:
    """Copies of one agent, so that the first run speaks for all."""
    if random.random() < 0.5:
        agent = example_agent(random.choice(list(EXAMPLES)))
    else:
        agent = _large_program(random, _whole(3, 64, random), random.random() < 0.5)
    agent = as_agent(agent, Tartarus())
    about = {"agent": agent.kind, "text": agent.stored}
    return [{"name": f"agent-{number}", **about} for number in range(_whole(1, MOST_AGENTS, random))]


def _mazes(rooms: int, doors: int, random: Random) -> list[Maze]:
    """Copies of one maze, for the same reason."""
    discovery = Discovery(
        DiscoverySettings(instances=_whole(1, 50, random)), rooms, doors, random.getrandbits(32)
    )
    best = max(map(discovery.candidate, range(8)), key=lambda lesson: lesson.score)
    if not best.score:
        raise InputError("no maze")
    return [best.maze()] * _whole(1, MAX_MAZES, random)
