"""A network as kernels hold it. Neurons are numbered: mediators' slots first, then motors, then receptors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.gp.instructions import Records
from engine.gp.language import Integers
from engine.kernels.compiling import bare_helper
from engine.kernels.random import Stream
from engine.learners.mona.equations import enablement

Floats = NDArray[np.float64]
NONE = -1
NEVER = -(2**30)

# A mediator's events are receptor, motor, receptor and so on at level 0, and two mediators above it.
MEDIATOR = np.dtype(
    [
        (name, np.int64)
        for name in (
            "length",  # Of its events. Zero marks an empty slot.
            "level",
            "birth",  # Counts the mediators made before it.
            "fragment",  # Whether it was subsumed at birth.
            "position",  # The event that it expects. Zero while it waits for its cause.
            "began",  # The step at which its present run began,
            "opened",  # and the one at which its cause fired.
            "fired",  # The step at which it last fired,
            "fired_from",  # and the one at which that run began.
            "broke",  # The step at which a run last failed,
            "broke_from",  # and the one at which that run began.
        )
    ]
    + [
        (name, np.float64)
        for name in (
            "stake",  # Its motive when the present opportunity opened.
            "earned",  # The stake of the firing in this step, until it is credited or subsumed.
            "successes",
            "enabled",  # Its enablement just now: by position, and lifted by armed parents.
            "of_parents",  # The total enablement of its eligible parents.
        )
    ],
    align=True,
)


class Rules(NamedTuple):
    """The settings that kernels need."""

    refined: bool
    sampled: bool
    subsumption: bool
    highest_level: int
    max_moves: int
    time_out: int
    attenuation: float
    motive_floor: float
    motive_damper: float
    enablement_damper: float
    initial_enablement: float
    initial_weight: float


class Net(NamedTuple):
    rules: Rules
    first_motor: int
    first_receptor: int
    mediators: Records  # One slot more than the cap, for a newborn.
    events: NDArray[np.int32]  # (slots, longest)
    failures: Floats  # (slots, longest): the stakes lost at each position or later.
    signatures: Integers  # A hash of each one's events, by which duplicates are known.
    strengths: Floats  # What eviction goes by.
    goals: Floats  # By neuron, as are the next six.
    motive: Floats
    source: Integers  # The neuron that gave the largest input,
    largest: Floats  # and that input.
    unspent: Floats
    first_parent: Integers  # A mediator whose effect it is,
    next_parent: Integers  # and, for that one, the next with the same effect.
    queue: Integers
    history: Integers  # This trial's receptors and motors in turn, with NONE for no response.
    births: Integers  # One number.
    stream: Stream


@bare_helper
def effect_of(net: Net, slot: int) -> int:
    return int(net.events[slot, net.mediators[slot].length - 1])


@bare_helper
def enablement_from(net: Net, slot: int, position: int) -> float:
    """How reliably a mediator goes on to fire from this position."""
    rules = net.rules
    fired, failed = net.mediators[slot].successes, net.failures[slot, position]
    return enablement(fired, failed, rules.initial_enablement, rules.initial_weight)
