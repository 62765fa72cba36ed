"""Agents whose memory is known, each as a controller, a program and a network; and a world of cues."""

import math
from functools import cache
from itertools import product
from pathlib import Path
from typing import ClassVar

import numpy as np

import engine.examples
from engine.agents.controllers import Controller, views_of
from engine.agents.files import read_agent
from engine.agents.outside import as_agent
from engine.pausing import Parts
from engine.playing.tapes import NO_ANSWER, Tape, TapeWorld
from engine.playing.world import Sense
from engine.searches.controllers import ControllerSearch
from engine.searches.settings import ControllerSettings
from engine.tartarus.agents import SENSORS
from engine.tartarus.world import Tartarus

FORMS = "controller", "program", "network"
TARTARUS = Tartarus()
VIEWS = views_of(TARTARUS).readings.astype(int)
TURNS = np.array([0, 3, 1])  # By action.


def example(name):
    return read_agent(Path(engine.examples.__file__).with_name(name).read_text(), TARTARUS)


class Network:
    """A machine in real numbers. Its parts are mixed across all cells, so that no cell holds any one."""

    def __init__(self, world, sizes, actions, following, random):
        self.columns, self.actions, self.following = views_of(world).columns, actions, following
        codes = [random.normal(size=(size, min(size, 6))) for size in sizes]
        mixed = np.array([np.concatenate(each) for each in product(*codes)])
        self.codes = np.tanh(mixed @ random.normal(size=(mixed.shape[1], 8)) / math.sqrt(mixed.shape[1]))

    def begin(self, count):
        return np.tile(self.codes[0], (count, 1))

    def act(self, seen, memory):
        states = (memory @ self.codes.T - (self.codes**2).sum(axis=1) / 2).argmax(axis=1)
        views = self.columns[tuple(seen.T)]
        return self.actions[states, views], self.codes[self.following[states, views]]


def machine(form, world, parts, policy, random):
    """A part is (size, update). `policy(values)` and `update(value, actions)` answer for every view."""
    sizes, views = [size for size, _ in parts], len(views_of(world).readings)
    actions, following = np.zeros((2, math.prod(sizes), views), int)
    for state, values in enumerate(product(*map(range, sizes))):
        actions[state] = policy(values)
        updated = [update(value, actions[state]) for value, (_, update) in zip(values, parts, strict=True)]
        following[state] = np.ravel_multi_index(np.broadcast_arrays(*updated), sizes)
    if form == "network":
        return as_agent(Network(world, sizes, actions, following, random), world)
    return Controller((following << 8 | actions).astype(np.uint16), world)


def program(world, body, *writes):
    """`writes` come after the body, and find its output in cell 19."""
    text = "(Write 0 19)"
    for effect in reversed([f"(Write {body} 19)", *writes]):
        text = f"(OR (SUB {effect} 19) {text})"
    return read_agent(f"{'' if world.is_default else f'(world {world.name})'} (main {text})", world)


def _plus(value, step, size):
    return f"(IF (LESS (ADD {value} {step}) {size}) (ADD {value} {step}) (SUB (ADD {value} {step}) {size}))"


COMPASS = 4, lambda turn, actions: (turn + TURNS[actions]) % 4
COMPASS_WRITE = (
    f"(Write {_plus('(Read 18)', '(IF (LESS (Read 19) 7) 0 (IF (LESS (Read 19) 14) 3 1))', 4)} 18)"
)


def control(form, used, ignored, seed):
    """In Tartarus. It acts at random on its view and on the memory `used`, but turns from walls."""
    random = np.random.default_rng(seed)
    length = int(random.integers(3, 8))
    if form == "program":
        sensors = random.permutation(SENSORS)
        writes = {
            "clock": ["(Write (ADD (Read 1) (EQ (Read 0) 4)) 1)", f"(Write {_plus('(Read 0)', 1, 5)} 0)"],
            "cycle": [f"(Write {_plus('(Read 0)', 1, length)} 0)"],
            "action": ["(Write (Read 19) 0)"],
            "view": [f"(Write {sensor} {cell})" for cell, sensor in enumerate(sensors)],
            "compass": [COMPASS_WRITE],
            "stir": [f"(Write {_plus('(Read 17)', f'(ADD {sensors[0]} {sensors[1]})', length + 4)} 17)"],
            None: [],
        }
        turn = f"(IF (LESS (ADD (Read 1) {sensors[2]}) {random.integers(1, 4)}) 7 14)"
        body = f"(IF (OR (EQ UpperMiddle 2) (EQ (Read 0) (ADD 1 {sensors[3]}))) {turn} 0)"
        return program(TARTARUS, body, *writes[used], *writes[ignored])
    hashed, stirred = random.integers(32, size=len(VIEWS)), random.integers(12, size=(12, len(VIEWS)))
    kinds = {
        "clock": (80, lambda time, actions: np.full_like(actions, min(time + 1, 79))),
        "cycle": (length, lambda time, actions: np.full_like(actions, (time + 1) % length)),
        "action": (3, lambda _, actions: actions),
        "view": (32, lambda _, actions: hashed),
        "compass": COMPASS,
        "stir": (12, lambda state, actions: stirred[state]),
    }
    table = random.choice(3, (kinds[used][0], len(VIEWS)), p=(0.7, 0.15, 0.15))
    table[(table == 0) & (VIEWS[:, 1] == 2)] = 1
    parts = [kinds[each] for each in (used, ignored) if each]
    return machine(form, TARTARUS, parts, lambda values: table[values[0]], random)


@cache
def _searched(seed):
    search = ControllerSearch(ControllerSettings(states=8, contenders=1, evaluations=1_500_000), 1, seed)
    while search.progress < 1:
        reports = search.advance(Parts())
    return reports[-1].best


def skilled_with_a_compass(form, seed):
    """It gains by memory that a search found, and keeps a compass that it ignores."""
    if form == "program":
        return program(TARTARUS, example("best-program.lisp").text.strip()[5:-1], COMPASS_WRITE)
    found = _searched(seed)
    table = np.roll(found.transitions, -found.start, axis=0).astype(int)
    own = len(table), lambda state, actions: ((table[state] >> 8) - found.start) % len(table)
    random = np.random.default_rng(seed)
    return machine(form, TARTARUS, [own, COMPASS], lambda values: (table[values[0]] & 255) % 3, random)


class Cues(TapeWorld):
    """Each step shows an event, or asks for one of three facts that the events so far have set."""

    name = "cues"
    step_count: ClassVar = 30
    senses: ClassVar = Sense("Event", 6), Sense("Question", 4)
    actions: ClassVar = "zero", "one", "two"
    fact_labels = {
        "red": "Red was last",
        "colour": "Last colour",
        "beeps": "Odd beeps",
        "ticks": "Ticks, mod 3",
    }

    def deal(self, count, seed):
        random, shape = np.random.default_rng(seed), (count, self.step_count)
        questions = random.choice(4, shape, p=(0.7, 0.1, 0.1, 0.1))
        events = random.choice(6, shape, p=(0.3, 0.07, 0.07, 0.06, 0.25, 0.25)) * (questions == 0)
        facts = {name: np.zeros(shape, int) for name in TRACKERS}
        for step, (name, (_, update, _)) in product(range(1, self.step_count), TRACKERS.items()):
            facts[name][:, step] = update(facts[name][:, step - 1], events[:, step - 1])
        answers = np.choose(questions, [NO_ANSWER, *facts.values()])
        return Tape(np.stack([events, questions], axis=2), answers, facts | {"red": facts["colour"] == 0})


TRACKERS = {  # Its values, its update, and that as a program's for cell {0}.
    "colour": (
        3,
        lambda value, events: np.where((events > 0) & (events < 4), events - 1, value),
        "(IF (OR (NOT Event) (LESS 3 Event)) (Read {0}) (SUB Event 1))",
    ),
    "beeps": (2, lambda value, events: (value + (events == 4)) % 2, _plus("(Read {0})", "(EQ Event 4)", 2)),
    "ticks": (3, lambda value, events: (value + (events == 5)) % 3, _plus("(Read {0})", "(EQ Event 5)", 3)),
}


def tracker(form, used, ignored, seed):
    """In Cues. It answers the questions about the facts `used`, and guesses at the others."""
    world, random = Cues(), np.random.default_rng(seed)
    kept, guess = [*used, *ignored], int(random.integers(3))
    numbers = [1 + list(TRACKERS).index(fact) for fact in used]
    if form == "program":
        cells, body = random.permutation(19)[: len(kept)], str(7 * guess)
        for number, cell in zip(numbers, cells, strict=False):
            body = f"(IF (EQ Question {number}) (IF (Read {cell}) (IF (EQ (Read {cell}) 1) 7 14) 0) {body})"
        writes = (
            f"(Write {TRACKERS[fact][2].format(at)} {at})" for fact, at in zip(kept, cells, strict=True)
        )
        return program(world, body, *writes)
    events, questions = views_of(world).readings.astype(int).T
    parts = [
        (TRACKERS[fact][0], lambda value, _, fact=fact: TRACKERS[fact][1](value, events)) for fact in kept
    ]

    def policy(values):
        return np.select([questions == number for number in numbers], values[: len(used)], guess)

    return machine(form, world, parts, policy, random)
