"""The arena, in the lab's worlds and in those of docs/adding-a-world.md."""

import csv
import itertools
import time
from types import SimpleNamespace

import pytest

from engine import pausing
from engine.agents import populations
from engine.agents.files import read_agent
from engine.errors import ConfigError, InputError
from engine.playing import scoring
from engine.searches.methods import Annealing, GeneticProgramming
from engine.state import pack, unpack
from engine.studies.arena.config import Pair
from engine.studies.arena.runs import ArenaWork, StepsRecord, TimeRecord
from engine.studies.comparing import Contrast, Sample, compare
from engine.studies.configs import make_study
from engine.studies.limits import planned_runs
from engine.studies.local import MemoryRows
from engine.studies.output import all_files, file_names
from engine.studies.searching.work import ChampionRecord
from engine.studies.slices import do_slice
from engine.studies.statistics import curve_from_sums, sums_of
from engine.studies.study import Group, Scale
from engine.worlds.registry import make_world
from tests.page_worlds import page_world

TINY = {"study": "arena", "learners": "gp", "replicates": 1, "gp": {"generations": 2, "population": 12}}


def gp(kind=GeneticProgramming, **settings):
    return kind(kind.settings_type(**{"generations": 2, "population": 12} | settings))


def learn(world, learner, is_cut=False):
    """The records that repeat exactly, and the number of steps."""
    work, records, steps = ArenaWork(Pair(world, learner), 5, None), [], 0
    while work.progress < 1:
        records, steps = [*records, *work.advance()], steps + 1
        if is_cut:
            work = ArenaWork(Pair(world, learner), 5, unpack(pack(work.save())))
    return [record for record in records if not isinstance(record, TimeRecord)], steps


def finished(config):
    study = make_study(config)
    rows = MemoryRows(study.runs())
    for run in study.runs():
        rows.store(run, do_slice(study, run, rows, None, 1e9))
    written = {name: "".join(text) for name, text in all_files(study, rows)}
    assert written.keys() <= file_names(study)
    return written, list(csv.DictReader(written["results.csv"].splitlines()))


def test_a_row_has_its_champions_true_score_and_the_steps_of_its_training():
    written, results = finished(TINY | {"worlds": "metamaze,tartarus"})
    assert [(row["world"], row["learner"], row["episodes"], row["steps"]) for row in results] == [
        ("tartarus", "gp", "297040", str(3 * 12 * 40 * 80)),
        ("metamaze", "gp", "2048", str(3 * 12 * 40 * 30)),
    ]
    for row in results:
        champion = read_agent(written[row["champion"]], make_world(row["world"]))
        assert scoring.true_score(champion).mean == float(row["score"])
    assert finished(TINY | {"worlds": "metamaze"})[1] == results[1:]


def test_training_never_sees_the_episodes_that_score_the_champion(monkeypatch):
    world, dealt = page_world("beacon"), []
    deal = type(world).deal
    monkeypatch.setattr(type(world), "deal", lambda *given: dealt.append(deal(*given)) or dealt[-1])
    learn(world, gp())
    held_out, *trained, tested = ({episode.tobytes() for episode in tape.shown} for tape in dealt)
    assert len(trained) == 3 and len(tested) > 2000 and len(held_out) > 240
    assert len(tested & set().union(*trained)) <= 1  # One with a single flash may come twice by chance.
    assert len(held_out & set().union(tested, *trained)) <= 0.05 * len(held_out)


def test_breeding_learns_the_beacon_with_memory_and_not_without():
    budget = {"generations": 10, "population": 400}
    scores = [
        learn(page_world("beacon"), gp(vocabulary=each, **budget))[0][-2].true_score
        for each in ("memory", "reactive")
    ]
    assert scores[0] == pytest.approx(1) and scores[1] < 0.1


@pytest.mark.parametrize(
    ("name", "is_annealed"),
    [
        ("beacon", False),
        ("guess", False),
        pytest.param("beacon", True, marks=pytest.mark.slow),
    ],
)
def test_a_run_is_the_same_however_it_is_cut(name, is_annealed, monkeypatch):
    annealing = Annealing(Annealing.settings_type(evaluations=1000, contenders=1, node_cost=0.003))
    world, learner = page_world(name), annealing if is_annealed else gp(boards=300)
    whole, few = learn(world, learner)
    monkeypatch.setattr(pausing, "STEP_SECONDS", 0)
    monkeypatch.setattr(populations, "PART_NODES", 50)
    monkeypatch.setattr(scoring, "PART_WORK", 200_000)
    cut, many = learn(world, learner, is_cut=True)
    assert cut == whole and many > 2 * few
    assert [type(record) for record in whole[-2:]] == [ChampionRecord, StepsRecord]


def test_cpu_time_adds_up_over_slices_and_stays_out_of_the_other_files(monkeypatch):
    usual = finished(TINY | {"worlds": "nback"})[0]
    monkeypatch.setattr(time, "process_time", itertools.count().__next__)  # Whatever is timed takes 1 s.
    monkeypatch.setattr(pausing, "STEP_SECONDS", 1e9)
    study, saved, seconds = make_study(TINY | {"worlds": "nback"}), None, []
    for _ in range(3):
        records, saved, *_ = do_slice(study, study.runs()[0], MemoryRows([]), saved, 0)
        seconds += [record for record in records if isinstance(record, TimeRecord)]
    assert seconds == [(0, 2), (1, 4), (2, 6)]  # Each slice has resumed the search, and advanced it.
    slow = finished(TINY | {"worlds": "nback"})[0]
    assert [name for name in usual if usual[name] != slow[name]] == ["times.csv"]


def test_a_world_that_steps_in_python_is_expected_to_be_far_slower():
    stepped, taped = page_world("guess"), page_world("beacon", "setting(30,", "setting(7,")
    assert (
        Pair(stepped, gp(population=800)).costs.all_seconds
        > 20 * Pair(taped, gp(population=800)).costs.all_seconds
    )


def test_a_pair_that_cannot_work_is_refused_before_launch():
    study = make_study(TINY | {"worlds": "tartarus,metamaze", "gp": {"memory_size": 4}})
    with pytest.raises(
        ConfigError, match=r"programming cannot learn metamaze.* M must be \d+ or more, not 4"
    ):
        planned_runs(study)
    huge = {"tartarus": {"steps": 2000}, "gp": {"population": 900, "boards": 4096}}
    with pytest.raises(ConfigError, match=r"cannot learn tartarus\. population × boards/64"):
        planned_runs(make_study(TINY | huge))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (
            "beacon",
            "< 0.2",
            "< 1 / 0",
            r"world beacon raised ZeroDivisionError in beacon.py, line 32: division",
        ),
        ("beacon", "[flashes, colours]", "[flashes, colours + 1]", "dealt a Colour outside 0 to 2"),
        ("guess", "secrets, 1, 2)", "secrets, 1, 3)", "in step 1: .* Hint is over 2"),
        ("guess", "0, -1), is_right", "0, np.nan), is_right", "in step 0: its rewards are not 40 finite"),
        ("guess", "return self.hints[:, None]", "return self.hint[:, None]", "world guess raised"),
        (
            "guess",
            "    def begin",
            "    score_range = property(lambda self: (0, 1))\n    def begin",
            "is 0 to 1",
        ),
    ],
)
def test_a_world_that_misbehaves_fails_its_run_with_the_cause(name, old, new, cause):
    with pytest.raises(InputError, match=cause):
        learn(page_world(name, old, new), gp())


def test_a_search_that_repeats_a_generation_fails_its_run():
    class Stuck(GeneticProgramming):
        def start(self, *given):
            advance = (search := super().start(*given)).advance
            search.advance = lambda parts: [each._replace(generation=0) for each in advance(parts)]
            return search

    with pytest.raises(InputError, match="must report generations 0, 1, 2"):
        learn(page_world("beacon"), gp(Stuck))


@pytest.mark.parametrize(
    ("spoil", "progress", "cause"),
    [
        (lambda reports: reports[0], 0.5, "must return a list of GenerationReport"),
        (lambda reports: [reports[0]._replace(best=object())], 0.5, "Give any other agent to mnemolab"),
        (list, 0.5, "save must return a dict of arrays"),
        (list, 1.1, "progress must be a property from 0 to 1, not 1.1"),
    ],
)
def test_a_search_that_answers_wrongly_fails_its_run_with_the_cause(spoil, progress, cause):
    class Wrong(GeneticProgramming):
        def start(self, *given):
            advance = super().start(*given).advance
            spoiled = {"advance": lambda parts: spoil(advance(parts)), "progress": progress}
            return SimpleNamespace(**spoiled, steps=0, save=list)

    with pytest.raises(InputError, match=cause):
        learn(page_world("beacon"), gp(Wrong), is_cut=True)


def sample(world, learner, values):
    group = Group(learner, learner, 0, (("Learner", learner),))
    return Sample(group, Scale(1, least=-1, world=world), values, [f"{learner}{each}" for each in values])


def test_negative_scores_keep_their_intervals():
    low, high = (
        sample("w", name, [first + n / 100 for n in range(6)]) for name, first in (("A", -1), ("B", 0.9))
    )
    assert -1 < low.estimate.interval[0] < low.estimate.mean
    assert 1.8 < compare([Contrast.of(high, low)])[0].interval[1] <= 2
    sums = sums_of([(0, value) for value in (-1, -1, -0.4)])[:, :, 1]
    curve = curve_from_sums([0], sums, -1, 1)
    assert curve.low[0] == -1 and curve.high[0] == pytest.approx(-0.8 + 0.8605, abs=1e-4)
