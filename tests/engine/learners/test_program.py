import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.agents.programs import ProgramAgent
from engine.errors import InputError
from engine.gp.language import RANDOM
from engine.learners.program import ProgramLearner, ProgramSettings
from engine.metamaze.lessons import Lessons
from engine.metamaze.regimes import make_task
from engine.playing.scoring import score_starts
from engine.studies.configs import make_study
from tests.engine.gp.reference import Interpreter
from tests.engine.gp.strategies import random_program
from tests.engine.metamaze.examples import FIGURE_ONE

TASK = make_task(FIGURE_ONE, "context")


@given(st.integers(0, 2**32), st.sampled_from([9, 20, 64]))
def test_lanes_choose_the_references_doors(seed, size):
    program = random_program(seed, size, 40, inputs=1 + TASK.doors)
    if program.uses(RANDOM):
        return
    trials = TASK.testing * 9  # More than one batch of lanes.
    lessons = Lessons.of(TASK, trials)
    points = score_starts(ProgramAgent(program, lessons), lessons.all_trials())
    for trial, found in zip(trials, points, strict=True):
        agent = Interpreter(program, 0, None)
        doors = [agent.step(0, [step.mark, *step.doors]) % TASK.doors for step in trial.steps[:-1]]
        assert found == sum(door == step.door for door, step in zip(doors, trial.steps, strict=False))


def test_it_learns_to_keep_the_door_and_its_replay_names_the_cell():
    learner = ProgramLearner(ProgramSettings())
    state = learner.train(TASK, 1).state
    assert all(learner.test(state, TASK, 1).correct)
    first = learner.replay(state, TASK, 0, 1)[0].detail
    assert re.match(r"Cells? [\d, and]+ (holds|each hold) the door|.* several do together", first["about"])


def test_it_runs_only_when_chosen_and_needs_room_for_every_mark():
    assert "program" not in make_study({"study": "metamaze"}).config.learners
    with pytest.raises(InputError, match="M of at least 65 for 60 rooms"):
        make_study({"study": "metamaze", "learners": "program", "rooms": "60"})
