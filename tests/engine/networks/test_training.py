"""PPO, through real runs. Floats differ between processors, so scores have wide margins."""

import csv
import os
import subprocess
import sys

import numpy as np
import pytest

from engine.errors import InputError
from engine.pausing import Parts
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts, true_score
from engine.searches.registry import SEARCHES
from engine.studies.arena.config import Pair
from engine.studies.configs import make_study
from engine.studies.local import MemoryRows
from engine.studies.output import all_files
from engine.studies.slices import do_slice
from engine.tartarus.world import Tartarus
from engine.worlds.registry import make_world
from tests.processes import CHECKOUT, lab_command

pytestmark = pytest.mark.slow
TMAZE = make_world("tmaze", length=6)


def learner(name="gru", **settings):
    return SEARCHES[name](SEARCHES[name].settings_type(**settings))


def reports_of(search):
    reports = []
    while search.progress < 1:
        reports += search.advance(Parts())
    return reports


def test_a_network_learns_tartarus_far_beyond_the_baselines_within_its_budget():
    search = learner(steps=1_000_000).start(world := Tartarus(), 1, None)
    champion = reports_of(search)[-1].best
    assert score_starts(champion, world.sample(1000, 5)).mean() > 6.5  # The blind baseline has 5.6.
    assert 1_000_000 <= search.steps < 1_020_000


def test_training_sees_the_network_that_is_scored():
    from engine.networks.experience import Explorer
    from engine.networks.training import trainer_for

    agent = learner().start(world := Tartarus(), 1, None).advance(Parts())[0].best
    weights = {name: np.float32(values) for name, values in agent.weights.items()}
    weights |= {"policy": 1e6 * weights["policy"], "critic": np.zeros((32, 2), np.float32)}  # No chance.
    batch = Explorer(trainer_for(agent.design), weights, starts := world.sample(128, 2), 3).play()
    trace = rollout(agent, starts)
    alike = (trace.actions == batch.choices[:, 0].T).all(axis=1)
    assert alike.mean() > 0.9 and (trace.rewards == batch.rewards.T)[alike].all()


def test_a_network_climbs_a_ladder_and_stops_once_it_is_perfect():
    world = make_world("tmaze", length=10)
    search = Pair(world, learner(steps=3_000_000, reports=200), tuple(world.easier()), True).start(1, None)
    assert true_score(reports_of(search)[-1].best).mean == 1 and search.steps < 1_500_000


def test_the_bytes_are_the_same_whatever_the_workers_and_slices(tmp_path):
    settings = {"worlds": "tartarus,tmaze", "learners": "gru", "replicates": 2}
    small = {"tartarus": {"board_size": 4, "steps": 12}, "gru": {"steps": 30_000, "reports": 2}}
    study = make_study({"study": "arena", **settings, **small})
    rows = MemoryRows(study.runs())
    for run in study.runs():
        # As if the worker died after every batch, and once more before it had stored it.
        while (done := do_slice(study, run, rows, rows.checkpoint(run), 0)).progress < 1:
            rows.store(run, do_slice(study, run, rows, rows.checkpoint(run), 0))
        rows.store(run, done)
    settings |= {f"{group}.{name}": value for group in small for name, value in small[group].items()}
    (config := tmp_path / "nets.toml").write_text(
        'study = "arena"\n' + "\n".join(f"{name} = {value!r}" for name, value in settings.items())
    )
    ran = lab_command("run", config, "--jobs", "2", "--out", out := tmp_path / "out")
    assert ran.returncode == 0, ran.stderr
    files = {name: "".join(text) for name, text in all_files(study, rows)}
    champions = [row["champion"] for row in csv.DictReader(files["results.csv"].splitlines())]
    assert len({files[name] for name in champions}) == 4
    for name in ("results.csv", "generations.csv", *champions):
        assert (out / name).read_text().splitlines() == files[name].splitlines()


@pytest.mark.parametrize("factor", [1e7, np.nan])
def test_a_diverged_network_fails_its_run_and_reports_nothing(factor):
    method = learner(steps=1000)
    state = method.start(TMAZE, 1, None).save()
    state["learner-1"] = state["learner-1"] * np.float32(factor)
    with pytest.raises(InputError, match=r"diverged after [\d,]+ steps.* lower gru\.learning_rate"):
        method.start(TMAZE, 1, state).advance(Parts())


def test_the_rungs_of_a_ladder_share_few_lengths():
    from engine.networks.experience import padded_length

    lengths = {steps: padded_length(steps) for steps in range(1, 2000)}
    assert all(steps <= padded <= 1.25 * steps + 3 for steps, padded in lengths.items())
    assert len(set(lengths.values())) <= 32


def test_a_damaged_cache_of_compiled_code_is_passed_over_in_silence(tmp_path):
    script = "from engine.networks.runtime import compiled; print(compiled(lambda x: 2 * x)(3))"
    own = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in range(2):
        ran = subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, env=own, capture_output=True)
        assert (ran.stdout, ran.stderr) == (b"6\n", b"")
        (file,) = tmp_path.rglob("*-cache")
        file.write_bytes(file.read_bytes()[:100])
