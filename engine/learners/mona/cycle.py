"""The paper's processing step: sense, enable, learn, drive, respond."""

from typing import NamedTuple

from engine.gp.language import Integers
from engine.kernels.compiling import bare_helper, bare_kernel
from engine.kernels.random import fraction
from engine.learners.mona.equations import down_motive, up_motive
from engine.learners.mona.learning import learn
from engine.learners.mona.neurons import NEVER, NONE, Net, effect_of, enablement_from

NEGLIGIBLE = 1e-12  # Less motive than this goes no further.


class Trials(NamedTuple):
    """Trial t is steps `starts[t]` to `starts[t + 1]`. In each a receptor fires, and then a motor or NONE."""

    starts: Integers
    receptors: Integers
    motors: Integers


@bare_kernel
def learn_from(net: Net, trials: Trials) -> None:
    for trial in range(len(trials.starts) - 1):
        for step in range(_begin(net, trials, trial)):
            enable(net)
            drive(net)  # A step's stakes are the motives that the one before it left.
            sense(net, step, True)
            learn(net, step)


@bare_kernel
def respond_in(
    net: Net, trials: Trials, seeds: Integers, until_wrong: bool, chosen: Integers, carried: Integers
) -> None:
    """Fill in the motor that she chooses at each step, and mark the neurons that carried motive to it."""
    for trial in range(len(seeds)):
        net.stream[0], first = seeds[trial], trials.starts[trial]
        for step in range(_begin(net, trials, trial)):
            sense(net, step, False)
            enable(net)
            drive(net)
            chosen[first + step] = neuron = respond(net)
            for _ in range(len(carried)):  # The sources can form a loop.
                carried[neuron], neuron = True, net.source[neuron]
                if neuron == NONE:
                    break
            if until_wrong and chosen[first + step] != trials.motors[first + step]:
                break


@bare_kernel
def respond_to_each(net: Net, receptors: Integers, motors: Integers, seeds: Integers, runs: Integers) -> None:
    """One step of many trials, counted as step 1. Her responses replace the `motors` that fired before it.

    `runs` is (3, trials, slots): each mediator's position, opened and began, which the step moves on.
    """
    for trial in range(len(receptors)):
        for slot in range(len(net.mediators)):
            it = net.mediators[slot]
            it.position, it.opened, it.began = (
                runs[0, trial, slot],
                runs[1, trial, slot],
                runs[2, trial, slot],
            )
            it.fired = it.broke = NEVER
        net.history[1], net.history[2], net.stream[0] = motors[trial], receptors[trial], seeds[trial]
        sense(net, 1, False)
        enable(net)
        drive(net)
        motors[trial] = respond(net)
        for slot in range(len(net.mediators)):
            it = net.mediators[slot]
            runs[0, trial, slot], runs[1, trial, slot], runs[2, trial, slot] = (
                it.position,
                it.opened,
                it.began,
            )


@bare_helper
def _begin(net: Net, trials: Trials, trial: int) -> int:
    """Returns its number of steps. Runs that the last trial left unfinished end without penalty."""
    for it in net.mediators:
        it.position, it.fired, it.broke, it.earned = 0, NEVER, NEVER, 0
    first, end = trials.starts[trial], trials.starts[trial + 1]
    for step in range(end - first):
        net.history[2 * step] = trials.receptors[first + step]
        net.history[2 * step + 1] = trials.motors[first + step]
    return int(end - first)


@bare_helper
def sense(net: Net, step: int, learning: bool) -> None:
    """The last response and the receptor move the mediators on. Their firings cascade upwards."""
    receptor, motor = net.history[2 * step], net.history[2 * step - 1] if step else NONE
    for slot in range(len(net.mediators)):
        it, events = net.mediators[slot], net.events[slot]
        if not it.length or it.level:
            continue
        if it.position:
            if events[it.position] != motor or events[it.position + 1] != receptor:
                _fail(net, slot, step, learning)
            elif it.position + 2 == it.length:
                _fire(net, slot, step)
            else:
                it.position += 2
        if not it.position and events[0] == receptor:
            _open(net, slot, step, step)

    for level in range(1, net.rules.highest_level + 1):
        for slot in range(len(net.mediators)):
            it = net.mediators[slot]
            if not it.length or it.level != level:
                continue
            cause, effect = net.mediators[net.events[slot, 0]], net.mediators[net.events[slot, 1]]
            if it.position:
                broke = effect.broke == step and effect.broke_from >= it.opened
                if effect.fired == step and effect.fired_from >= it.opened:
                    _fire(net, slot, step)
                elif broke or step - it.opened >= net.rules.time_out:
                    _fail(net, slot, step, learning)
            if not it.position and cause.fired == step:
                _open(net, slot, step, cause.fired_from)


@bare_helper
def _open(net: Net, slot: int, step: int, began: int) -> None:
    it = net.mediators[slot]
    it.position, it.opened, it.began = 1, step, began
    it.stake = max(net.motive[slot], net.rules.motive_floor)


@bare_helper
def _fire(net: Net, slot: int, step: int) -> None:
    it = net.mediators[slot]
    it.position, it.fired, it.fired_from, it.earned = 0, step, it.began, it.stake


@bare_helper
def _fail(net: Net, slot: int, step: int, learning: bool) -> None:
    it = net.mediators[slot]
    if learning:
        for position in range(it.position + 1):
            net.failures[slot, position] += it.stake
    it.position, it.broke, it.broke_from = 0, step, it.began


@bare_helper
def enable(net: Net) -> None:
    """A parent whose cause has fired lifts its effect to its own enablement. One that waits is eligible."""
    for slot in range(len(net.mediators)):
        it = net.mediators[slot]
        it.enabled, it.of_parents = enablement_from(net, slot, it.position * net.rules.refined), 0
    for level in range(net.rules.highest_level, 0, -1):
        for slot in range(len(net.mediators)):
            it = net.mediators[slot]
            if it.length and it.level == level:
                effect = net.mediators[net.events[slot, 1]]
                if it.position:
                    effect.enabled = max(effect.enabled, it.enabled)
                else:
                    effect.of_parents += it.enabled


@bare_helper
def drive(net: Net) -> None:
    """Motive spreads from the goals: up to the mediators that lead to a neuron, down to what they expect."""
    waiting = 0
    for neuron in range(len(net.motive)):
        net.motive[neuron] = net.unspent[neuron] = net.largest[neuron] = 0
        net.source[neuron] = net.first_parent[neuron] = NONE
    for slot in range(len(net.mediators)):
        it = net.mediators[slot]
        if it.length and not (it.level and it.position):
            effect = effect_of(net, slot)
            net.next_parent[slot], net.first_parent[effect] = net.first_parent[effect], slot
    for neuron in range(net.first_receptor, len(net.motive)):
        if net.goals[neuron]:
            waiting = _give(net, NONE, neuron, net.goals[neuron], waiting)

    done = 0
    while done < waiting:
        neuron = net.queue[done & (len(net.queue) - 1)]
        done += 1
        motive, net.unspent[neuron] = net.unspent[neuron] * net.rules.attenuation, 0
        if neuron >= net.first_receptor:
            # A receptor counts as fully enabled, and what it would send down has nowhere to go.
            of_parents, parent = 0.0, net.first_parent[neuron]
            while parent != NONE:
                of_parents, parent = of_parents + net.mediators[parent].enabled, net.next_parent[parent]
            down = down_motive(motive, 1.0, of_parents)
        elif neuron < net.first_motor:
            it = net.mediators[neuron]
            of_parents, down = it.of_parents, down_motive(motive, it.enabled, it.of_parents)
            expected, sent = net.events[neuron, it.position], down
            if it.level and net.rules.refined:  # A bridge is no better than the cause that it waits for.
                sent *= net.mediators[expected].enabled
            waiting = _give(net, neuron, expected, sent, waiting)
        else:
            continue
        parent = net.first_parent[neuron]
        while parent != NONE:
            up = up_motive(motive, down, net.mediators[parent].enabled, of_parents)
            waiting, parent = _give(net, neuron, parent, up, waiting), net.next_parent[parent]


@bare_helper
def _give(net: Net, giver: int, neuron: int, motive: float, waiting: int) -> int:
    """A neuron keeps its largest input or, as printed, their sum. It joins the queue to pass that on."""
    if motive < NEGLIGIBLE or (net.rules.refined and motive <= net.largest[neuron]):
        return waiting
    if motive > net.largest[neuron]:
        net.largest[neuron], net.source[neuron] = motive, giver
    if not net.unspent[neuron]:
        net.queue[waiting & (len(net.queue) - 1)] = neuron
        waiting += 1
    if net.rules.refined:
        net.motive[neuron] = net.unspent[neuron] = motive
    else:
        net.motive[neuron] += motive
        net.unspent[neuron] += motive
    return waiting


@bare_helper
def respond(net: Net) -> int:
    """The motor with the most motive, the first of equals; or one drawn in proportion to motive."""
    best, total = net.first_motor, 0.0
    for motor in range(net.first_motor, net.first_receptor):
        if net.rules.sampled:
            share = net.motive[motor] + NEGLIGIBLE
            total += share
            best = motor if fraction(net.stream) * total < share else best
        elif net.motive[motor] > net.motive[best]:
            best = motor
    return best
