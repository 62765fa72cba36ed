"""The kinds of agent that experiments name. A program's kind is its vocabulary, whatever search finds it."""

from typing import Literal

from engine.gp.language import Vocabulary

AgentKind = Literal[
    "reactive", "random", "memory", "memory-adf", "controller", "blind", "memory-random", "memory-random-adf"
]
VOCABULARIES = {
    each.name: each
    for each in (
        Vocabulary(),
        Vocabulary(random=True),
        Vocabulary(memory=True),
        Vocabulary(memory=True, adf=True),
        Vocabulary(memory=True, blind=True),
        Vocabulary(memory=True, random=True),
        Vocabulary(memory=True, random=True, adf=True),
    )
}
