import numpy as np
import pytest

from engine.learners.mona import equations
from engine.learners.mona.learner import Mona
from engine.learners.mona.network import Network
from engine.learners.mona.settings import MonaSettings
from engine.metamaze.discovery import Discovery, DiscoverySettings
from engine.metamaze.files import read_mazes
from engine.metamaze.regimes import REGIMES, make_task
from tests.engine.metamaze.examples import FIGURE_ONE

START, ENTRY, EXIT, GOAL = ((room,) for room in range(4))


def network(goal=GOAL, senses=(START, ENTRY, EXIT, GOAL), responses=2, **settings):
    return Network(
        MonaSettings(**settings), {each: float(each == goal) for each in senses}, responses, seed=1
    )


def slot_of(mona, *events):
    net = mona.net
    rows = [row[:length].tolist() for row, length in zip(net.events, net.mediators["length"], strict=True)]
    return rows.index(list(events)) if list(events) in rows else None


def move(mona, room, response, to):
    return mona.receptors[room], mona.net.first_motor + response, mona.receptors[to]


def test_the_equations_by_hand():
    assert equations.enablement(fired=3, failed=1, initial=0, initial_weight=0) == 0.75
    assert equations.enablement(0.02, 0.01, 0.01, 0.01) == pytest.approx(0.0201 / 0.04)
    assert equations.down_motive(10, 0.3, 0.9) == pytest.approx(2.5)
    assert equations.up_motive(10, 2.5, 0.6, 0.9) == pytest.approx(5)
    assert equations.creation_chance(0.5, 0.2) == pytest.approx(0.1)
    assert equations.event_chance(0.25, 0.001, 0.5, 1 / 3) == pytest.approx(0.5 * 0.1)


@pytest.fixture
def figure_five():
    """The door's assembly, with the enablements in the paper's figure."""
    mona = network(initial_weight=1e-6, initial_enablement=1e-6, variant="as-printed")
    events = [*move(mona, START, 0, ENTRY), *move(mona, EXIT, 0, GOAL), 0, 1]
    empty = [0] * (len(mona.net.mediators) - 3)
    learned = {"length": [3, 3, 2], "level": [0, 0, 1], "birth": [0, 1, 2], "successes": [1, 0.2, 0.8]}
    state = {name: np.array(values + empty) for name, values in learned.items()}
    mona.load(state | {"events": np.array(events), "failures": np.repeat([0, 0.8, 0.2], [3, 3, 2])})
    return mona


def test_motive_splits_twenty_to_eighty_and_then_all_goes_to_the_exit(figure_five):
    mona, net = figure_five, figure_five.net
    assert mona.choose(mona.lesson([(START, None)])) == [0]
    passed_on = 0.99 * net.motive[1]
    assert net.motive[1] == pytest.approx(0.99 * 0.2 / 1.2, rel=1e-4)
    assert net.motive[mona.receptors[EXIT]] / passed_on == pytest.approx(0.2, rel=1e-4)
    assert net.motive[2] / passed_on == pytest.approx(0.8, rel=1e-4)

    mona.choose(mona.lesson([(START, 0), (ENTRY, None)]))
    assert net.mediators["enabled"][1] == pytest.approx(0.8, rel=1e-4)
    assert net.motive[mona.receptors[EXIT]] == pytest.approx(0.99 * net.motive[1])
    assert net.motive[2] == 0


@pytest.mark.parametrize(("waited", "enabled"), [(39, 0.8), (40, 0.2)])
def test_a_bridge_times_out(figure_five, waited, enabled):
    figure_five.choose(figure_five.lesson([(START, 0), *[(ENTRY, 1)] * (waited + 1)]))
    assert figure_five.net.mediators["enabled"][1] == pytest.approx(enabled, rel=1e-4)


def test_an_opportunity_is_weighted_by_its_motive():
    mona = network(highest_level=0, motive_damper=0)
    right, wrong = (mona.lesson([(EXIT, door), (end, None)]) for door, end in ((0, GOAL), (1, START)))
    mona.teach([right, right, wrong])
    mona.choose(mona.lesson([(START, None)]))
    first = 0.99 * 0.01 / 1.01
    then = (0.0001 + first) / (0.01 + first)
    second = 0.99 * then / (1 + then)
    found = mona.net.mediators["enabled"][slot_of(mona, *move(mona, EXIT, 0, GOAL))]
    assert found == pytest.approx((0.0001 + first) / (0.01 + first + second))


@pytest.mark.parametrize("subsumption", [True, False])
def test_a_longer_mediator_takes_the_credit(subsumption):
    mona = network(subsumption=subsumption, motive_damper=0)
    mona.teach([mona.lesson([(ENTRY, 1), (EXIT, 0), (GOAL, None)])] * 3)
    last = move(mona, EXIT, 0, GOAL)
    successes = mona.net.mediators["successes"]
    assert successes[slot_of(mona, *move(mona, ENTRY, 1, EXIT)[:2], *last)] > 0
    assert (successes[slot_of(mona, *last)] == 0) == subsumption


@pytest.mark.parametrize("variant", ["refined", "as-printed"])
def test_the_cap_holds_and_no_parent_outlives_its_child(variant):
    senses, chance = [(each,) for each in range(6)], np.random.default_rng(0)
    mona = network(senses=senses, max_mediators=30, highest_level=3, variant=variant)
    mediators, levels = mona.net.mediators, set()
    for _ in range(200):
        mona.teach([mona.lesson([(senses[chance.integers(6)], int(chance.integers(2))) for _ in range(12)])])
        assert np.count_nonzero(mediators["length"]) <= 30
        for slot in np.flatnonzero(mediators["length"] * mediators["level"]):
            children = mediators[mona.net.events[slot, :2]]
            assert children["length"].all()
            assert (children["level"] == mediators["level"][slot] - 1).all()
            assert (children["birth"] < mediators["birth"][slot]).all()
            levels.add(mediators["level"][slot])
    assert levels >= {1, 2} if variant == "refined" else levels


def test_she_learns_to_serve_the_drink_that_was_ordered_before_an_interruption():
    tea, coffee, noted, ringing, quiet, counter, thanks = senses = [(number,) for number in range(7)]
    write, answer, brew_tea, brew_coffee = range(4)
    mona = network(thanks, senses, responses=4)
    orders = [[(tea, write), (noted, None), (counter, brew_tea), (thanks, None)]]
    orders += [[(coffee, write), (noted, None), (counter, brew_coffee), (thanks, None)]]
    phone = [(noted, answer), (ringing, answer), (quiet, write), (counter, None)]
    mona.teach([mona.lesson(each) for each in (*orders, phone)] * 20)
    for order in orders:
        never_seen = [order[0], *phone[:-1], order[2]]
        assert mona.choose(mona.lesson(never_seen)).tolist() == [response for _, response in never_seen]


def success(mazes, regime, entry=True, **settings):
    mona, tasks = Mona(MonaSettings(**settings)), [make_task(maze, regime, entry) for maze in mazes]
    return np.mean([sum(mona.test(mona.train(task, 3).state, task, 3).correct) for task in tasks])


def test_on_fresh_mazes_she_masters_all_three_and_only_modular_needs_bridges():
    discovery = Discovery(DiscoverySettings(mazes=15), rooms=10, doors=5, seed=4)
    mazes = [
        discovery.candidate(n).maze()
        for n in discovery.best({n: discovery.candidate(n).score for n in range(200)})
    ]
    assert min(success(mazes, regime) for regime in REGIMES) >= 98
    assert success(mazes, "plain", highest_level=0) >= 98
    assert success(mazes, "modular", highest_level=0) == pytest.approx(20, abs=8)
    assert success(mazes, "modular", entry=False) == pytest.approx(20, abs=8)


def test_she_masters_the_authors_mazes(check_data):
    mazes = [
        maze for path in (check_data / "metamaze").glob("*.out") for maze in read_mazes(path.read_text())[::3]
    ]
    assert min(success(mazes, regime) for regime in REGIMES) >= 99


def test_the_inspector_shows_the_bridge_from_the_first_door_to_the_exit():
    mona, task = Mona(MonaSettings()), make_task(FIGURE_ONE, "modular", True)
    steps = mona.replay(mona.train(task, 0).state, task, 1, 0)
    bridge = "Start 1, door 1 → Entry ⇒ Exit, door 1 → Goal"
    waits_for = [
        next(each["expects"] for each in step.detail["neurons"] if each["label"] == bridge) for step in steps
    ]
    assert waits_for == [0] + [1] * (len(steps) - 1)
