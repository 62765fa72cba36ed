"""Run by test_removal.py, since it needs a real database with two connections.

Each request has its experiment deleted by another thread, just after the request has first read of it.
"""

import json
from concurrent.futures import ThreadPoolExecutor

from labsite.cli.database import open_database

PAGES = [
    *("{}", "{}results.csv", "{}generations.csv", "{}archive.zip", "{}compare/", "{}champions/"),
    *("{}runs/memory-1/", "{}runs/memory-1/generations/3/", "{}extend/estimate/?replicates=3"),
    *("/api{}generations.csv", "/records/", "/experiments/all-results.csv"),
]
ACTIONS = [
    *("share/", "runs/memory-1/share/", "champions/analyse/", "runs/memory-1/generations/3/analyse/"),
    *("extend/", "resume/", "cancel/", "rename/", "delete/"),
]


def main():
    open_database()
    from django.db import connection
    from django.test import Client

    from engine.studies.configs import make_study
    from labsite.accounts.models import ApiToken
    from labsite.accounts.owner import lab_owner
    from labsite.experiments import lifecycle, removal
    from labsite.experiments.models import Experiment
    from tests.labsite.conftest import TINY, body, work

    owner, other = lab_owner(), ThreadPoolExecutor(1)
    client = Client(headers={"Authorization": f"Bearer {ApiToken.issue(owner, 'test')}"})
    client.force_login(owner)

    def delete(experiment):
        lifecycle.delete(experiment)
        removal.clear_away()

    def ask(path, method):
        experiment = lifecycle.launch(owner, "Doomed", make_study(TINY | {"replicates": 1, "steps": 5}))
        work()
        path, waiting = path.format(experiment.get_absolute_url()), [experiment]
        lines = len(body(client.get(path)).splitlines()) if path.endswith(".csv") else None

        def query(execute, sql, *rest):
            result = execute(sql, *rest)
            if '"experiments_experiment"' in sql and waiting:
                other.submit(delete, waiting.pop()).result()
            return result

        with connection.execute_wrapper(query):
            answer = method(path)
            is_whole = lines in (len(body(answer).splitlines()), None)
        assert not (waiting or Experiment.with_hidden.exists())
        return answer.status_code if is_whole else "cut short"

    def post(path):
        return client.post(path, {"replicates": 3, "name": "Renamed"})

    pages = {path: ask(path, client.get) for path in PAGES}
    print(json.dumps([pages, {action: ask(f"{{}}{action}", post) for action in ACTIONS}]))


if __name__ == "__main__":
    main()
