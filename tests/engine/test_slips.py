"""The slips that people make in a world, an agent or a maze learner of their own. Each is named."""

import numpy as np
import pytest

import mnemolab
from engine.learners.checking import train_and_test
from engine.learners.learner import Score, Trained
from engine.learners.registry import LEARNERS
from engine.metamaze.maze import Link, Maze, Path
from engine.metamaze.regimes import make_task
from engine.plugins import naming_plug_ins
from engine.state import pack
from engine.worlds.gymnasium import WorldEnv, WorldVectorEnv
from mnemolab import Episodes, InputError, Sense, Tape, World
from tests.engine.test_outside import Echo, Remembers


class Walk(World):
    name = "walk"
    senses = property(lambda self: [Sense("Light", 2)])
    actions = property(lambda self: ["back", "on"])
    step_count = property(lambda self: 3)

    def begin(self, count, seed):
        return Walks(count)


class Walks(Episodes):
    def __init__(self, count):
        self.count = count

    def seen(self):
        return [[0]] * self.count

    def step(self, actions):
        return 2 * actions - 1, np.zeros(self.count, bool)


def changed(kind, **members):
    return type(kind.__name__, (kind,), {"__module__": __name__, **members})


def dealing(spoil, **members):
    return changed(Echo, deal=lambda *given: spoil(*Echo.deal(*given)[:2]), **members)()


def stepping(**members):
    return changed(Walk, begin=lambda self, count, seed: changed(Walks, **members)(count))()


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        (Echo, r"is a class: pass Echo\(\)"),
        (changed(Echo, name=None)(), "needs a name"),
        (changed(Echo, senses=lambda self: [])(), "senses must be a property .* not a method"),
        (changed(Echo, senses=property(lambda self: [("Card", 2)]))(), r"Sense\(name, limit\)"),
        (changed(Echo, senses=property(lambda self: [Sense("Card", 257)]))(), "limits from 1 to 256"),
        (changed(Echo, actions=property(lambda self: 2))(), "actions must be .* names, not 2"),
        (changed(Echo, step_count=property(lambda self: 6.0))(), "step_count must be .* not 6.0"),
        (dealing(lambda *both: both), "must deal a Tape, not a tuple"),
        (dealing(lambda shown, answers: Tape(shown * 0.7, answers)), "not whole numbers"),
        (dealing(lambda *both: Tape(*both, {"cue": both[1][:, 0]})), r"fact cue .* shape \(\d+, 6\)"),
        (dealing(lambda *both: Tape(*both, {"cue": both[1] / 7})), "fact cue .* whole numbers"),
        (dealing(Tape, fact_labels={"cue": "The cue"}), "has cue in fact_labels"),
        (changed(Walk, begin=lambda *_: None)(), "begin must return Episodes, not None"),
        (stepping(seen=lambda self: np.full((self.count, 1), 0.5)), "shows is not whole numbers"),
        (stepping(step=lambda self, actions: actions), r"step 0: step must return the pair"),
        (stepping(step=lambda self, actions: (actions,) * 5), "step must return the pair"),
        (stepping(step=lambda self, actions: (actions, actions[:, None])), r"each of shape \(\d+,\)"),
        (changed(Walk, fact_labels={"cue": "The cue"})(), "has cue in fact_labels"),
    ],
)
def test_a_slip_in_a_world_is_named(world, cause):
    with pytest.raises(InputError, match=cause):
        mnemolab.analyse(Remembers(), world, boards=100)


def test_a_tape_may_be_lists_or_whole_floats():
    world = dealing(lambda shown, answers: Tape(shown * 1.0, answers.tolist()))
    assert mnemolab.score(Remembers(), world).mean == 1


def test_a_worlds_arithmetic_on_its_actions_does_not_wrap_round():
    assert mnemolab.score(Remembers(), Walk()).mean == -3
    world = stepping(seen=lambda self: np.zeros((self.count, 1), int))
    for env, action in ((WorldEnv(world), 0), (WorldVectorEnv(world), [0])):
        env.reset()
        assert env.step(action)[1] == -1


def test_a_world_that_is_not_installed_says_why_it_has_no_archive(tmp_path):
    with pytest.raises(InputError, match=r"No lab knows the world echo.* install it"):
        mnemolab.score(Remembers(), Echo()).save(tmp_path / "echo.zip")


def test_an_agents_class_is_told_from_an_agent():
    with pytest.raises(InputError, match=r"pass Remembers\(\)"):
        mnemolab.score(Remembers, Echo())


def test_any_agent_is_scored_on_given_starts_and_a_world_is_not_taken_for_starts():
    assert mnemolab.score_starts(Remembers(), Echo().sample(3, 1)).tolist() == [1, 1, 1]
    with pytest.raises(InputError, match=r"world.sample\(count, seed\)"):
        mnemolab.score_starts(Remembers(), Echo())


class Hoards(Remembers):
    """It keeps the last card to itself."""

    last = 0

    def act(self, seen, memory):
        actions, self.last = np.resize(self.last, len(seen)), seen[:, 0]
        return actions, memory


def throwing(limit):
    act = lambda self, seen, memory, draws: (draws.below(limit) % 2, memory)  # noqa: E731
    return changed(Remembers, needs_draws=True, act=act)()


@pytest.mark.filterwarnings("error")
def test_an_analysis_warns_of_state_that_it_cannot_see_and_not_of_draws():
    with pytest.warns(UserWarning, match="keeps state outside `memory`"):
        assert mnemolab.analyse(Hoards(), Echo(), boards=100).mean == 1
    for agent in (Remembers(), throwing(2)):
        mnemolab.analyse(agent, Echo(), boards=100)


def test_a_draw_past_a_byte_is_refused():
    with pytest.raises(InputError, match="from 1 to 256, not 1000"):
        mnemolab.score(throwing(1000), Echo())


@pytest.mark.parametrize("sizes", [(2, 300), range(2, 301, 298), np.array([2, 300])])
def test_any_sequence_of_values_is_read_as_a_sweep(sizes):
    with pytest.raises(InputError, match=r"^gru.hidden: should be at most 256, not 300$"):
        mnemolab.run("arena-quick", learners=("gru",), gru={"hidden": sizes})


def test_a_state_that_would_need_pickle_is_refused_by_name():
    with pytest.raises(InputError, match="'weights' is none"):
        pack({"round": 3, "weights": {"input": [1]}})


LINK, PATH = Link(room=0, door=0, to=1), Path(rooms=(0, 1), doors=(0,))
TASK = make_task(Maze(rooms=2, doors=2, goal=1, links=(LINK,), paths=(PATH,)), "plain")


def learn(trained, score):
    kind = LEARNERS["qlearning"]
    own = changed(kind, name="own", checkpoints=[1], train=lambda *_: trained(), test=lambda *_: score)
    with naming_plug_ins((learner := own(kind.settings_type()), LEARNERS)):
        return train_and_test(learner, TASK, 0)[1]


@pytest.mark.parametrize(
    ("trained", "score", "cause"),
    [
        (dict, None, r"must return Trained\(state, curve\)"),
        (lambda: Trained({}, [0.5, 1]), None, "each of its 1 checkpoints"),
        (lambda: Trained({}, [1]), Score(1, 1), "each of the 1 test trials"),
        (lambda: Trained({}, [1]), Score([2], [1]), "how often it was passed"),
        (lambda: 1 / 0, None, r"learner own raised ZeroDivisionError in test_slips.py, line \d+"),
    ],
)
def test_a_slip_in_a_maze_learner_is_named(trained, score, cause):
    with pytest.raises(InputError, match=cause):
        learn(trained, score)


def test_a_maze_learner_may_count_in_numpy():
    score = learn(lambda: Trained({}, [1]), Score(np.array([True]), np.array([1])))
    assert [type(each[0]) for each in score[:2]] == [int, int]
