"""The pages on mental models: the answers, a trade, analysing again, and a run's history."""

import csv
import io
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.examples import example_agent
from engine.inside.mental_models import WHOLE, FactRecord
from engine.studies.analysis.answers import answers, why_it_acts
from engine.studies.analysis.history import Stage, history_finding, spread
from engine.studies.analysis.modelling import WITHDRAWN
from engine.studies.analysis.summary import ScoreRecord
from engine.studies.configs import make_study
from engine.tartarus.world import Tartarus
from labsite.analysis import figures, requests
from labsite.experiments.lifecycle import cancel, launch
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, TINY_MAZES, body, work
from tests.released.test_format_1 import FROZEN

FOUND = FactRecord("wall", WHOLE, 500, 0.4, 0.1, 400, 0.9, 0.2, 0.1, 1.5, 0.05, 0.3)
IDLE, UNTOLD = FOUND._replace(change=0.2, loss=0.05), FOUND._replace(pairs=1, compared=0)
RECORD = "/examples/best-controller/"


def table(response):
    return list(csv.DictReader(io.StringIO(body(response).decode())))


def imported(client, data):
    page = client.post("/experiments/import/", {"archive": SimpleUploadedFile("a.zip", data)}, follow=True)
    return page.context["scope"].experiment


def test_each_answer_has_its_verdict_figure_and_control():
    said = [[(it.verdict, it.figure, it.control) for it in answers(each)] for each in (FOUND, IDLE, UNTOLD)]
    assert said[0] == [("yes", "40%", "0% ± 10%"), ("yes", "90%", "20%"), ("yes", "1.50", "0.050")]
    assert [verdict for verdict, *_ in said[1]] == ["yes", "not shown", "not shown"]
    assert answers(FOUND._replace(knowledge=0.0497))[0].figure == "4.97%"
    assert said[2] == [("too few", "1 pair", ""), *[("too few", "0 pairs", "")] * 2]


def test_a_yes_to_acting_that_lies_near_its_control_says_why():
    assert why_it_acts(FOUND) == why_it_acts(IDLE) == why_it_acts(UNTOLD) == ""
    assert "because it gains by it" in why_it_acts(FOUND._replace(change=0.99, change_control=0.98))
    by_odds = IDLE._replace(change=0.88, change_control=0.75)
    assert why_it_acts(by_odds).endswith("12% of episodes stay as they were, against 25%.")


@pytest.mark.parametrize(
    ("records", "said", "unsaid"),
    [
        (
            [IDLE],
            "One generation is analysed. At generation 0, where the true score is 0.00, no model",
            "first",
        ),
        ([FOUND], "0.00, it models “Distance to the wall ahead”.", "first"),
        (
            [IDLE] * 3,
            "in any of the 3 generations analysed, from 0 to 20. The true score goes from 0",
            "first",
        ),
        ([IDLE, IDLE, FOUND], "first found at generation 20, where the true score is 2.00", "Later"),
        ([FOUND, FOUND], "At generation 10, where the true score is 1.00, it models", "None is found"),
        ([IDLE, FOUND, IDLE, IDLE], "Later, none is found at generations 20 and 30.", "again"),
        ([FOUND, IDLE, FOUND], "none is found at generation 10. One is found again at generation 20.", "few"),
        ([UNTOLD, IDLE], "too few matched episodes to tell at generation 0.", "first"),
    ],
)
def test_a_historys_sentence_is_true(records, said, unsaid):
    stages = [Stage(10 * at, ScoreRecord(at, 0, at, 1), [each]) for at, each in enumerate(records)]
    finding = history_finding(stages, Tartarus())
    assert said in finding and unsaid not in finding


def test_a_historys_figure_rings_each_model_and_leaves_a_gap_for_too_few():
    stages = [Stage(at, ScoreRecord(at, 0, at, 1), [each]) for at, each in enumerate([UNTOLD, IDLE, FOUND])]
    score, knowledge, gain, *_, on_gain, on_knowledge, on_score = figures.history(
        stages, Tartarus(), ""
    ).traces
    assert (score["y"], knowledge["y"], gain["y"]) == ([0, 1, 2], [None, 40, 40], [None, 0, 1.45])
    rings = [(each["x"], each["y"]) for each in (on_gain, on_knowledge, on_score)]
    assert rings == [([2], [1.45]), ([2], [40]), ([2], [2])]


def test_the_spread_has_both_ends_and_at_most_eight():
    assert (spread(0), spread(3), spread(70)) == ([0], [0, 1, 2, 3], [0, 10, 20, 30, 40, 50, 60, 70])


def test_a_trade_swaps_two_games_memories_at_its_step(db, client):
    page = client.get(RECORD, {"trade": "wall"}).context
    games, step = page["replay"]["games"], page["step"]
    a, traded_a, b, traded_b = games
    for alone, traded in (a, traded_a), (b, traded_b):
        assert alone["memory"][:step] == traded["memory"][:step]
    assert a["sensors"][step] == b["sensors"][step] and a["memory"][step - 1] != b["memory"][step - 1]
    assert (traded_a["memory"][step], traded_b["memory"][step]) == (b["memory"][step], a["memory"][step])
    (_, fact_a, *scores_a, parts_a), (_, fact_b, *scores_b, parts_b) = page["lines"]
    assert fact_a != fact_b and scores_a + scores_b == [sum(each["rewards"]) for each in games]
    assert min(parts_a + parts_b) >= step
    assert client.get(RECORD, {"trade": "wall"}).context["replay"]["games"] == games


def test_a_trade_that_cannot_be_shown_says_why(db, client):
    assert "There is no trade to show" in client.get("/examples/teller-reactive/?trade=wall").text
    for query, cause in ("trade=<b>", "It has wall, turn"), ("trade=wall&cell=cell+3", "no such cell"):
        answer = client.get(f"{RECORD}?{query}")
        assert (answer.status_code, cause in answer.text) == (422, True)


def test_a_maze_learner_has_the_answers_and_a_trade(owner, signed_in):
    experiment = launch(owner, "Mazes", make_study(TINY_MAZES | {"learners": "elman"}))
    work()
    page = f"{experiment.get_absolute_url()}runs/{experiment.runs.last().key}/mazes/0/trials/0/"
    facts = signed_in.get(page, {"part": "analysis"}).context["facts"]
    assert facts
    for fact in facts:
        assert "A trade of memories" in signed_in.get(page, {"trade": fact.record.fact}).text


@pytest.mark.slow
def test_a_walker_of_mazes_has_a_history_and_trades(owner, signed_in):
    config = {"study": "arena", "worlds": "metamaze", "learners": "gp", "replicates": 1}
    config |= {"metamaze": {"rooms": 6, "regime": "context"}, "gp": {"generations": 1, "population": 50}}
    run = f"{launch(owner, 'Walks', make_study(config)).get_absolute_url()}runs/metamaze-gp-1/"
    work()
    assert "Analyse over generations" in signed_in.get(run).text
    signed_in.post(f"{run}history/analyse/")
    work()
    facts = [each.record.fact for each in signed_in.get(f"{run}generations/1/").context["facts"]]
    assert [row["fact"] for row in table(signed_in.get(f"{run}history/?part=history"))] == facts * 2 != []
    for fact in facts:
        assert "A trade of memories" in signed_in.get(f"{run}generations/1/", {"trade": fact}).text


@pytest.mark.slow
def test_many_agents_are_counted_by_kind_on_the_page_and_in_the_report(owner, signed_in):
    subjects = [
        {"name": name, "agent": "controller", "text": example_agent("best-controller").stored}
        for name in "ab"
    ] + [{"name": "c", "agent": "reactive", "text": "(main 0)"}]
    study = make_study({"study": "analysis", "subjects": subjects})
    url = launch(owner, "Three", study).get_absolute_url()
    work()
    found = [row for row in table(signed_in.get(f"{url}models.csv")) if row["is_found"] == "True"]
    (_, controllers), (_, reactive) = signed_in.get(url).context["tallies"]
    assert sum(fact.model for fact in controllers.facts) == len(found) > 0
    assert (controllers.tested, reactive.tested, sum(fact.know for fact in reactive.facts)) == (2, 1, 0)
    report = ZipFile(io.BytesIO(body(signed_in.get(f"{url}archive.zip")))).read("report.html")
    assert b"Controller: 2 tested" in report


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kept", "analysis-2"])
def test_an_old_analysis_is_made_again_and_loses_nothing(signed_in, client, name):
    experiment = imported(signed_in, (FROZEN / f"{name}.zip").read_bytes())
    url, shared = experiment.get_absolute_url(), experiment.links.create().get_absolute_url()
    agent = f"runs/{experiment.runs.first().key}/agent/"
    old, damage = (table(signed_in.get(url + agent, {"part": part})) for part in ("models", "damage"))
    assert old and {row["is_found"] for row in old} == {""} and all(row["gain"] for row in old)
    for page in url, url + agent:
        text = signed_in.get(page).text
        assert WITHDRAWN in text and "Sensor damage" in text and "Analyse again</button>" in text
    assert "Analyse again</button>" not in client.get(shared + agent).text

    signed_in.post(f"{url}{agent}analyse/")
    cancel(experiment.children.get())
    assert WITHDRAWN in signed_in.get(url + agent).text
    for _ in range(2):
        signed_in.post(f"{url}analyse/")
    assert experiment.children.count() == 2
    work()
    again = imported(signed_in, body(signed_in.get(f"{url}archive.zip"))).get_absolute_url()
    for visitor, root in (signed_in, url), (client, shared), (signed_in, again):
        assert WITHDRAWN not in visitor.get(root).text
        assert len(visitor.get(root + agent).context["facts"]) == 4
        assert "A trade of memories" in visitor.get(root + agent, {"trade": "wall"}).text
        assert table(visitor.get(root + agent, {"part": "damage"})) == damage
        assert table(visitor.get(f"{root}models.csv"))[: len(old)] == old


@pytest.mark.slow
def test_an_old_analysis_of_champions_is_left_out_of_the_counts_until_it_is_made_again(signed_in):
    parent, *children = (
        imported(signed_in, (FROZEN / f"{name}.zip").read_bytes())
        for name in ("evolved", "analysis-2", "analysis-3")
    )
    for child in children:  # As they are in the lab that made these archives.
        Experiment.objects.filter(pk=child.pk).update(parent=parent)
        requests.index(child)
    champions = f"{parent.get_absolute_url()}champions/"
    agent = f"{parent.get_absolute_url()}runs/memory-1/generations/3/"

    def counts():
        tallies = [each for _, each in signed_in.get(champions).context["tallies"]]
        return sum(each.tested for each in tallies), sum(each.withdrawn for each in tallies)

    assert counts() == (0, parent.run_count) and "champions again<" in signed_in.get(champions).text
    assert f'action="{agent}analyse/"' in signed_in.get(agent).text
    for page in agent, champions:
        signed_in.post(f"{page}analyse/")
    work()
    assert counts() == (parent.run_count, 0) and signed_in.get(agent).context["facts"]
    assert all(table(signed_in.get(f"{each.get_absolute_url()}models.csv")) for each in children)


def test_a_runs_history_reuses_the_analyses_of_its_generations(owner, signed_in, client):
    experiment = launch(owner, "Short", make_study(TINY | {"agents": "memory", "steps": 6, "memory_size": 3}))
    run = f"{experiment.get_absolute_url()}runs/memory-1/"
    assert signed_in.post(f"{run}history/analyse/").status_code == 422
    work()
    signed_in.post(f"{run}generations/2/analyse/")
    for _ in range(2):
        signed_in.post(f"{run}history/analyse/")
    work()
    texts = {signed_in.get(f"{run}generations/{at}/").context["shown"].text for at in range(4)}
    assert experiment.children.count() == len(texts)
    link = experiment.links.create(run=experiment.runs.get(key="memory-1")).get_absolute_url()
    page = f"{link}runs/memory-1/history/"
    assert "of the 4 generations analysed" in client.get(page).context["finding"]
    lines = [row for row in table(client.get(page, {"part": "history"})) if row["generation"] == "2"]
    own = table(signed_in.get(f"{run}generations/2/", {"part": "models"}))
    assert [(row["fact"], row["pairs"], row["loss"]) for row in lines] == [
        (row["fact"], row["pairs"], row["loss"]) for row in own if row["holder"] == WHOLE
    ]
