from engine.metamaze.regimes import make_task
from tests.engine.metamaze.examples import FIGURE_ONE


def seen(trial):
    return [(step.mark, "".join(map(str, step.doors)), step.goal, step.door) for step in trial.steps]


def test_plain_trials_are_the_paths():
    task = make_task(FIGURE_ONE, "plain")
    assert task.training == task.testing
    assert seen(task.testing[2]) == [(0, "110", False, 1), (8, "101", False, 2), (3, "000", True, None)]


def test_context_trials_wrap_each_path_in_each_door():
    task = make_task(FIGURE_ONE, "context")
    assert [trial[1:] for trial in task.testing] == [(path, door) for path in range(3) for door in range(3)]
    assert seen(task.testing[6]) == [
        (0, "100", False, 0),
        (1, "110", False, 1),
        (8, "101", False, 2),
        (2, "111", False, 0),
        (3, "000", True, None),
    ]


def test_modular_training_never_shows_a_path_and_a_door_together():
    task = make_task(FIGURE_ONE, "modular")
    assert task.testing == make_task(FIGURE_ONE, "context").testing
    assert len(task.training) == 3 + 3
    assert seen(task.training[2]) == [(1, "110", False, 1), (8, "101", False, 2), (2, "111", False, None)]
    assert seen(task.training[4]) == [(0, "010", False, 1), (2, "111", False, 1), (3, "000", True, None)]


def test_the_entry_room_of_a_door_trial_asks_for_nothing():
    trial = make_task(FIGURE_ONE, "modular", entry_in_door_trials=True).training[4]
    assert [(step.mark, step.door) for step in trial.steps] == [(0, 1), (1, None), (2, 1), (3, None)]
