import csv

import pytest

from engine.gp.language import RANDOM, WRITE
from engine.tartarus.agents import read_program
from labsite.experiments.models import Experiment
from tests.labsite.conftest import files, work

BOTH = "(main (IF-T-E (Write (EQ UpperMiddle 0) 1) 0 Random))"
WITH_ADF = "(main (ADF (Write (EQ UpperMiddle 0) 1) Random)) (adf (IF-T-E Parameter1 0 Parameter2))"
ANNEALED = {"search": "annealing", "annealing.evaluations": 1000, "annealing.contenders": 1}


@pytest.mark.parametrize(
    ("text", "agent", "search"),
    [(BOTH, "memory-random", {}), (WITH_ADF, "memory-random-adf", {}), (BOTH, "memory-random", ANNEALED)],
    ids=["bred", "bred with an ADF", "annealed"],
)
def test_a_workbench_program_with_memory_and_random_is_evolved(signed_in, text, agent, search):
    form = signed_in.post("/workbench/", {"text": text, "action": "evolve"}, follow=True)
    filled = {field.name: field.value for section, _ in form.context["sections"] for field in section.inputs}
    small = {"name": "Both", "replicates": 1, "generations": 4, "population": 40, "board_size": 5, "boxes": 2}
    signed_in.post("/experiments/new/", filled | small | search)
    work()
    written = files(experiment := Experiment.objects.get())
    (row,) = csv.DictReader(written["results.csv"].splitlines())
    assert row["agent"] == agent and experiment.study.config.founder and float(row["true_score"]) > 0.5
    champion = read_program(written[row["champion"]])
    assert champion != read_program(text) and (champion.uses(RANDOM) or champion.uses(WRITE))
    assert "Memory + Random" in signed_in.get(experiment.get_absolute_url()).text
