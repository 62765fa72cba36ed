"""A Mona network for any task: it senses tuples of numbers, and gives numbered responses."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.gp.language import Integers
from engine.kernels.random import make_stream
from engine.learners.mona.cycle import Trials, learn_from, respond_in
from engine.learners.mona.neurons import MEDIATOR, NONE, Net, Rules
from engine.learners.mona.settings import MonaSettings
from engine.state import State

Sensed = tuple[int, ...]
Episode = Sequence[tuple[Sensed, int | None]]  # What is sensed at each step, and the right response if any.
Lesson = tuple[Integers, Integers]  # An episode, as the receptors and the motors that fire.
_LEARNED = ("length", "level", "birth", "successes")


class Network:
    """`needs` has everything that can be sensed, each with its value as a goal, from 0 to 1."""

    def __init__(
        self, settings: MonaSettings, needs: Mapping[Sensed, float], responses: int, seed: int
    ) -> None:
        slots, longest = settings.max_mediators + 1, 2 * settings.max_moves + 1
        self.receptors = {sensed: number for number, sensed in enumerate(needs, slots + responses)}
        neurons = slots + responses + len(needs)
        choices = {"refined": settings.variant == "refined", "sampled": settings.response == "sampled"}
        given = settings.model_dump() | choices
        self.net = Net(
            rules=Rules(*(given[name] for name in Rules._fields)),
            first_motor=slots,
            first_receptor=slots + responses,
            mediators=np.zeros(slots, MEDIATOR),
            events=np.zeros((slots, longest), np.int32),
            failures=np.zeros((slots, longest)),
            signatures=np.full(slots, NONE),
            strengths=np.zeros(slots),
            goals=np.concatenate([np.zeros(slots + responses), list(needs.values())]),
            motive=np.zeros(neurons),
            source=np.zeros(neurons, np.int64),
            largest=np.zeros(neurons),
            unspent=np.zeros(neurons),
            first_parent=np.zeros(neurons, np.int64),
            next_parent=np.zeros(slots, np.int64),
            queue=np.zeros(1 << neurons.bit_length(), np.int64),
            history=np.zeros(0, np.int64),
            births=np.zeros(1, np.int64),
            stream=make_stream(seed),
        )

    def lesson(self, episode: Episode) -> Lesson:
        motors = [NONE if response is None else self.net.first_motor + response for _, response in episode]
        return np.array([self.receptors[sensed] for sensed, _ in episode]), np.array(motors)

    def teach(self, lessons: Sequence[Lesson]) -> None:
        """Her responses are overridden with the right ones."""
        learn_from(*self._ready_for(lessons))

    def choose(self, lesson: Lesson, seed: int = 0) -> Integers:
        """Her response at each step, had she given the right ones before. She learns nothing."""
        return self._respond(*self._ready_for([lesson]), np.array([seed]), False)[0] - self.net.first_motor

    def sit(self, lessons: Sequence[Lesson], seeds: Integers) -> tuple[NDArray[np.bool_], int]:
        """Whether she gets each lesson right, and how many mediators carry motive to her responses."""
        net, trials = self._ready_for(lessons)
        chosen, carried = self._respond(net, trials, seeds, True)
        passed = np.logical_and.reduceat(chosen == trials.motors, trials.starts[:-1])
        return passed, int(carried[: net.first_motor].sum())

    def _ready_for(self, lessons: Sequence[Lesson]) -> tuple[Net, Trials]:
        receptors, motors = zip(*lessons, strict=True)
        lengths = list(map(len, receptors))
        trials = Trials(np.cumsum([0, *lengths]), np.concatenate(receptors), np.concatenate(motors))
        return self.net._replace(history=np.empty(2 * max(lengths), np.int64)), trials

    @staticmethod
    def _respond(net: Net, trials: Trials, seeds: Integers, until_wrong: bool) -> tuple[Integers, Integers]:
        chosen, carried = np.full_like(trials.motors, NONE), np.zeros_like(net.source)
        respond_in(net._replace(stream=make_stream(0)), trials, seeds, until_wrong, chosen, carried)
        return chosen, carried

    def carriers(self, response: int) -> list[int]:
        """The neurons through which the most motive has just reached a response, from its motor to a goal."""
        chain = [self.net.first_motor + response]
        while (source := int(self.net.source[chain[-1]])) != NONE and source not in chain:
            chain.append(source)
        return chain

    def save(self) -> State:
        """All that responding needs. Each mediator's events and failures follow those of the one before."""
        net = self.net
        real = np.arange(net.events.shape[1]) < net.mediators["length"][:, None]
        learned = {name: net.mediators[name].copy() for name in _LEARNED}
        return learned | {"events": net.events[real], "failures": net.failures[real]}

    def load(self, state: State) -> None:
        net = self.net
        for name in _LEARNED:
            net.mediators[name] = state[name]
        real = np.arange(net.events.shape[1]) < net.mediators["length"][:, None]
        net.events[real], net.failures[real] = state["events"], state["failures"]
