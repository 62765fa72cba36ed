from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.studies.configs import make_study
from engine.studies.searching.work import ChampionRecord, IndividualRecord
from labsite.experiments import lifecycle
from labsite.experiments.rows import StoredRows, store_records
from labsite.tartarus.models import StoredAgent
from tests.labsite.conftest import TINY, work

TEXTS = st.sampled_from(["(main 0)", "(main 1)", "(main 0) ", "(MAIN 0)", "(main 0) ; Zoë's"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(TEXTS, min_size=1, max_size=5), min_size=1, max_size=4), TEXTS)
def test_each_text_is_stored_once_and_every_record_comes_back(owner, slices, champion):
    run = lifecycle.launch(owner, "Tiny", make_study(TINY)).runs.first()
    records = []
    for texts in slices:
        batch = [IndividualRecord(number, 0.5, 1, text) for number, text in enumerate(texts, len(records))]
        store_records(run, batch)
        records += batch
    store_records(run, [best := ChampionRecord(len(records), 0.5, 0.25, 0, 10, 1, champion)])
    rows = StoredRows(run.siblings)
    assert [record for kind in (IndividualRecord, ChampionRecord) for _, record in rows.of(kind)] == [
        *records,
        best,
    ]
    stored = StoredAgent.objects.filter(run=run).values_list("text", flat=True)
    assert sorted(stored) == sorted({champion, *(record.program for record in records)})


def test_a_short_search_that_reports_often_stores_few_controllers(owner):
    search = {"evaluations": 100_000, "contenders": 1, "states": 4}
    config = {"agents": "controller", "replicates": 1, "generations": 500, "controller": search}
    experiment = lifecycle.launch(owner, "Reports", make_study(TINY | config))
    work()
    assert len(list(StoredRows(experiment.runs.all()).of(IndividualRecord))) == 501
    assert StoredAgent.objects.count() < 50
