"""Each agent's and learner's number, which orders tables and fixes its colour and marker in all studies."""

from collections.abc import Iterable

# Up to 7 are Tartarus' agents, in their own order. A search has the number of the agent that it resembles.
_NUMBERS = {"reactive": 0, "dice": 1, "gp": 2, "annealing": 3, "blind": 5} | {
    name: number
    for number, name in enumerate(("elman", "lstm", "gru", "lru", "mona", "qlearning", "program"), 8)
}


def learner_number(name: str, among: Iterable[str]) -> int:
    """Plug-ins take the numbers after ours, in their order in `among`."""
    if name in _NUMBERS:
        return _NUMBERS[name]
    return max(_NUMBERS.values()) + 1 + [each for each in among if each not in _NUMBERS].index(name)
