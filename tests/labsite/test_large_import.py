"""A large import into a real lab on SQLite, which has one lock for all writers."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.request import Request

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from engine.studies.configs import make_study, write_config
from engine.studies.searching.work import GenerationRecord, IndividualRecord
from tests.labsite.conftest import TINY
from tests.labsite.test_archives import zipped
from tests.processes import Lab

RUNS, GENERATIONS = 10, 5000


def large_archive():
    study = make_study(TINY | {"agents": "memory", "replicates": RUNS, "generations": GENERATIONS})
    records = {
        "tartarus.generation": lambda at: GenerationRecord(at, at / 999, at / 1999, 1, 1.0, 0.0),
        "tartarus.individual": lambda at: IndividualRecord(at, at / 999, 3, f"(main (ADD {at % 20} 1))"),
    }
    lines = [
        json.dumps([label, run.name, record(at)._asdict()])
        for label, record in records.items()
        for run in study.runs()
        for at in range(GENERATIONS)
    ]
    stopped = {"status": "cancelled", "progress": 0.9, "seconds": 1, "error": ""}
    manifest = {"format": 1, "name": "Large", "notes": "", "status": "cancelled", "results_version": 1}
    manifest |= {
        "versions": {},
        "records": len(lines),
        "runs": [run._asdict() | stopped for run in study.runs()],
    }
    return zipped(
        {
            "manifest.json": json.dumps(manifest),
            "experiment.toml": write_config(study),
            "records.jsonl": "\n".join(lines),
        }
    )


def send(lab, archive):
    token = next(cookie.value for cookie in lab._cookies if "csrf" in cookie.name)
    form = encode_multipart(BOUNDARY, {"archive": SimpleUploadedFile("large.zip", archive)})
    headers = {"Content-Type": MULTIPART_CONTENT, "X-CSRFToken": token}
    with lab._http.open(Request(f"{lab.url}/experiments/import/", form, headers)) as answer:
        return answer.read()


@pytest.mark.slow
def test_launches_go_through_while_100_000_records_are_imported(tmp_path):
    def stored():
        with closing(sqlite3.connect(tmp_path / "lab.sqlite3")) as database:
            return database.execute("SELECT count(*) FROM tartarus_individual").fetchone()[0]

    with Lab(tmp_path, workers=0) as lab, ThreadPoolExecutor() as threads:
        importing, meanwhile = threads.submit(send, lab, large_archive()), 0
        while not importing.done():
            assert lab.post("/presets/teller-quick/launch/").startswith("/experiments/")
            is_listed = b"Large" in lab.get("/experiments/?search=Lar")
            if 0 < stored() < RUNS * GENERATIONS:
                meanwhile += 1
                assert not is_listed
        assert b"Imported." in importing.result()
        assert (meanwhile > 1, stored()) == (True, RUNS * GENERATIONS)
