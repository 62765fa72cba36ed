"""Ready-made experiments. A setting that a preset leaves out has its default."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    title: str
    about: str
    config: Mapping[str, Any]
    purpose: str = "Further questions"  # Its heading in the form. Those of one purpose stand together.


_FIRST, _RECORD = "Start here", "Try for a record"
_NETWORKS, _BASELINES = ("elman", "lstm", "gru", "lru"), ("reactive", "dice", "blind")
# Small changes to small programs. docs/arena.md says how these were chosen.
_BREEDING: dict[str, float] = {
    "population": 2000,
    "mutation": 0.6,
    "crossover": 0.3,
    "mutation_depth": 2,
    "function_bias": 0.3,
    "parsimony": 0.8,
    "max_nodes": 200,
    "max_depth": 80,
}
_SHORT_SEARCHES = {
    "gp": _BREEDING | {"parsimony": 0.5},
    "annealing": {"evaluations": 40_000},
    **{name: {"evaluations": 3000, "contenders": 1} for name in _BASELINES},
}
_LONG_ANNEALING = {"evaluations": 300_000, "reports": 200, "memory_size": 64}
_LONG_TRAINING = {"steps": 10_000_000, "learning_rate": 0.004, "entropy": 0.1, "reports": 100}

PRESETS = {
    "teller": Preset(
        "Reproduce Teller",
        "Four kinds of agent, with and without memory, each evolved 10 times for 80 generations.",
        {"study": "tartarus"},
        _FIRST,
    ),
    "teller-quick": Preset(
        "Teller, quickly",
        "The same four agents in small populations, three times each. It ends in seconds.",
        {"study": "tartarus", "replicates": 3, "generations": 30, "population": 300},
        _FIRST,
    ),
    "memory-size": Preset(
        "How much memory?",
        "Programs with 3 to 64 memory cells. That number is also the range of their values, so both change.",
        {"study": "tartarus", "agents": ["memory"], "memory_size": [3, 5, 10, 20, 40, 64]},
    ),
    "selection": Preset(
        "Which selection helps memory?",
        "Parents chosen by tournament or by lexicase, with no, some or much preference for small programs.",
        {
            "study": "tartarus",
            "agents": ["memory"],
            "replicates": 40,
            "selection": ["tournament", "lexicase"],
            "parsimony": [0, 0.3, 0.6],
        },
    ),
    "baselines": Preset(
        "What is a score worth?",
        "What a strong search finds without memory, or without senses, beside what it finds with both.",
        {
            "study": "tartarus",
            "agents": ["reactive", "random", "memory", "blind"],
            "replicates": 5,
            "search": "annealing",
        },
    ),
    "best-program": Preset(
        "The best program",
        "Annealing edits one program in Teller's own language. One run, of about five minutes.",
        {
            "study": "tartarus",
            "agents": ["memory"],
            "replicates": 1,
            "search": "annealing",
            "annealing": {"evaluations": 4_000_000, "contenders": 32, "node_cost": 0.0003},
        },
        _RECORD,
    ),
    "best-controller": Preset(
        "The best controller",
        "A state machine of 128 states, against the published record. One run, of about seven minutes.",
        {
            "study": "tartarus",
            "agents": ["controller"],
            "replicates": 1,
            "controller": {"evaluations": 3_500_000_000, "contenders": 32, "states": 128},
        },
        _RECORD,
    ),
    "portegys": Preset(
        "Reproduce Portegys",
        "Every learner on 50 mazes of each of six sizes: plain, with a door to recall, and taught in parts.",
        {"study": "metamaze"},
        _FIRST,
    ),
    "portegys-quick": Preset(
        "Portegys, quickly",
        "The same learners and tests on five 3-door mazes of each size. It ends in seconds.",
        {"study": "metamaze", "doors": [3], "discovery": {"mazes": 5, "candidates": 100}},
        _FIRST,
    ),
    "maze-size": Preset(
        "How large a maze?",
        "Remembering a door across mazes of 5 to 30 rooms, twice the size of the paper's largest.",
        {
            "study": "metamaze",
            "regimes": ["context"],
            "rooms": [5, 10, 15, 20, 25, 30],
            "doors": [5],
            "discovery": {"mazes": 20, "candidates": 400},
        },
    ),
    "fair-mazes": Preset(
        "Is Mona's win fair?",
        "Give the networks tuning and practice at waiting, then shut doors that were open. Some minutes.",
        {
            "study": "metamaze",
            "regimes": ["modular"],
            "learners": ["elman", "lstm", "gru", "mona"],
            "rooms": [10],
            "entry_room": "always",
            "unseen": 100,
            "padding": {"rooms": [0, 8]},
            "tuning": {"candidates": [0, 12], "mazes": 8},
        },
    ),
    "maze-delay": Preset(
        "How long a delay?",
        "Remembering a door along corridors of 3 to 58 rooms, taught whole and in parts.",
        {
            "study": "metamaze",
            "regimes": ["context", "modular"],
            "learners": ["elman", "lstm", "gru", "mona", "program"],
            "rooms": [3, 5, 10, 20, 30, 40, 45, 58],
            "doors": [3],
            "entry_room": "always",
            "discovery": {"layout": "corridor", "mazes": 10},
        },
    ),
    "arena": Preset(
        "Which memory does a task need?",
        "Programs, four networks and three baselines, in all seven worlds. Two or three minutes.",
        {
            "study": "arena",
            "worlds": ["tartarus", "metamaze", "tmaze", "simon", "nback", "counting", "dilemma"],
            "learners": ["gp", "annealing", *_NETWORKS, *_BASELINES],
            "replicates": 3,
            "metamaze": {"regime": "context"},
            "tmaze": {"length": 30},
            "simon": {"length": 6},
            "nback": {"back": 4},
            "counting": {"kinds": 13},
            **_SHORT_SEARCHES,
            **{name: {"steps": 700_000, "reports": 10} for name in _NETWORKS},
        },
        _FIRST,
    ),
    "arena-quick": Preset(
        "The arena, quickly",
        "Genetic programming against two baselines without memory, in three worlds. It ends in seconds.",
        {
            "study": "arena",
            "worlds": ["nback", "counting", "dilemma"],
            "replicates": 6,
            "counting": {"kinds": 13},
            **_SHORT_SEARCHES,
            **{name: {"steps": 300_000, "reports": 10} for name in _NETWORKS},
        },
        _FIRST,
    ),
    "horizon": Preset(
        "How long can it remember?",
        "Programs and networks climb to ever longer T-mazes, and look ever further back. Some minutes.",
        {
            "study": "arena",
            "worlds": ["tmaze", "nback"],
            "learners": ["gp", "annealing", "elman", "gru"],
            "replicates": 3,
            "ladder": True,
            "tmaze": {"length": [1, 10, 100, 1000]},
            "nback": {"back": [1, 3, 9, 27]},
            **_SHORT_SEARCHES,
            "gp": _BREEDING | {"generations": 200, "memory_size": 64},
            "annealing": _LONG_ANNEALING,
            **dict.fromkeys(_NETWORKS, _LONG_TRAINING),
        },
    ),
    "popgym": Preset(
        "Beside POPGym",
        "Nine tasks of today's benchmark for memory, beside its published scores. About four minutes.",
        {
            "study": "arena",
            "worlds": ["simon", "nback", "counting"],
            "learners": ["gp", "annealing", "gru", "reactive"],
            "replicates": 5,
            "lists": "paired",
            "simon": {"length": [52, 104, 156], "order": "reversed"},
            "nback": {"back": [3, 31, 63], "decks": [1, 2, 3]},
            "counting": {"kinds": [2, 4, 13], "decks": [1, 2, 4]},
            **_SHORT_SEARCHES,
            "gp": _BREEDING | {"boards": 8, "generations": 250, "memory_size": 64},
            "annealing": _LONG_ANNEALING,
        },
    ),
    "best-network": Preset(
        "The best network",
        "A GRU of 96 units learns Tartarus from reward alone. One run, of about four minutes.",
        {
            "study": "arena",
            "worlds": ["tartarus"],
            "learners": ["gru"],
            "replicates": 1,
            "gru": {
                "hidden": 96,
                "steps": 54_000_000,
                "episodes": 256,
                "learning_rate": 0.004,
                "entropy": 0.05,
                "discount": 0.995,
            },
        },
        _RECORD,
    ),
}


def presets_of(study: str) -> dict[str, Preset]:
    return {name: preset for name, preset in PRESETS.items() if preset.config["study"] == study}
