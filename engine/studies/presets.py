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
    "memory-size": Preset(
        "How much memory?",
        "Memory agents with M from 3 to 64 cells. M is also the range of every value, so both change.",
        {"study": "tartarus", "agents": ["memory"], "memory_size": [3, 5, 10, 20, 40, 64]},
    ),
    "selection": Preset(
        "Which selection helps memory?",
        "Memory agents bred by tournaments and by lexicase, each with no, some and much parsimony.",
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
        "Annealed agents without memory or without senses, beside one that has both.",
        {
            "study": "tartarus",
            "agents": ["reactive", "random", "memory", "blind"],
            "replicates": 5,
            "search": "annealing",
        },
    ),
    "best-program": Preset(
        "The best program",
        "Annealed local search in Teller's own language. One run, of about five minutes.",
        {
            "study": "tartarus",
            "agents": ["memory"],
            "replicates": 1,
            "search": "annealing",
            "annealing": {"evaluations": 4_000_000, "contenders": 32, "node_cost": 0.0003},
        },
    ),
    "best-controller": Preset(
        "The best controller",
        "A machine of 128 states, against the published record. One run, of about seven minutes.",
        {
            "study": "tartarus",
            "agents": ["controller"],
            "replicates": 1,
            "controller": {"evaluations": 3_500_000_000, "contenders": 32, "states": 128},
        },
    ),
    "portegys": Preset(
        "Reproduce Portegys",
        "Every learner on 50 mazes of each of six sizes: plain, with a door to recall, and taught in parts.",
        {"study": "metamaze"},
    ),
    "portegys-quick": Preset(
        "Portegys, quickly",
        "The same learners and regimes on five 3-door mazes of each size. It ends in seconds.",
        {"study": "metamaze", "doors": [3], "discovery": {"mazes": 5, "candidates": 100}},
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
        "Modular lessons bare and padded, networks untuned and tuned, and unseen instances. Some minutes.",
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
            "discovery": {"layout": "corridor", "mazes": 10},
        },
    ),
    "arena-quick": Preset(
        "The arena, quickly",
        "Any learner in any world: here GP against two baselines, in two worlds. It ends in seconds.",
        {
            "study": "arena",
            "worlds": ["tartarus", "metamaze"],
            "replicates": 6,
            "metamaze": {"regime": "context"},
            "reactive": {"evaluations": 3000, "contenders": 1},
            "dice": {"evaluations": 3000, "contenders": 1},
        },
    ),
    "best-network": Preset(
        "The best network",
        "A GRU of 96 units learns Tartarus from reward alone. One run, of under four minutes.",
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
    ),
}
