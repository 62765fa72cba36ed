"""Made the files beside it. It runs at commit 3a7a516 only: `PYTHONPATH=. .venv/bin/python make.py DIR`."""

import io
import json
import lzma
import os
import re
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from tests.processes import lab_command

OUT, HOME = Path(sys.argv[1]), Path(tempfile.mkdtemp())
os.environ |= {"MNEMOLAB_HOME": str(HOME), "MNEMOLAB_HOSTS": "testserver"}
GP = {"study": "tartarus", "replicates": 2, "generations": 6, "population": 40}
MAZES = {"study": "metamaze", "rooms": [5, 8], "doors": [3], "discovery": {"mazes": 3, "candidates": 30}}
SEARCHES = {
    "study": "tartarus",
    "agents": ["memory", "controller"],
    "replicates": 1,
    "generations": 4,
    "search": "annealing",
    "annealing": {"evaluations": 5000, "contenders": 2},
    "controller": {"evaluations": 400_000, "contenders": 2, "states": 4, "training": "half"},
}
PROGRAM = "(main (IF (EQ UpperMiddle 2) 14 (IF (EQ UpperMiddle 1) (IF (Write (NOT (Read 0)) 0) 7 0) 0)))"


def without_plotly(archive):
    """Each report embeds 5 MB of that library, which no reader of an archive looks at."""
    kept = io.BytesIO()
    with ZipFile(io.BytesIO(archive)) as whole, ZipFile(kept, "w", ZIP_DEFLATED) as cut:
        for name in whole.namelist():
            data = whole.read(name)
            if name == "report.html":
                data = re.sub(rb"(?s)<script>.*?</script>\n(?=<script type)", b"", data)
            cut.writestr(name, data)
    return kept.getvalue()


def main():
    from labsite.cli.keeping import open_database

    open_database()
    from django.contrib.auth.models import User
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client

    from engine.metamaze.files import read_mazes
    from engine.studies.configs import make_study
    from engine.studies.local import run_locally
    from engine.studies.output import all_files
    from labsite.accounts.models import Allowance, ApiToken, Invitation
    from labsite.accounts.owner import lab_owner
    from labsite.experiments import lifecycle, turns
    from labsite.experiments.models import Experiment
    from labsite.experiments.tasks import take_turn
    from tests.labsite.conftest import body, files, work

    owner = lab_owner()
    zoe, emile, _ = (
        User.objects.create_user(name, password="right-horse") for name in ("Zoë", "Émile", "émile")
    )
    User.objects.create_user("suspended", password="right-horse", is_active=False)
    Invitation.objects.create()
    Allowance(pk=1, hours=3).save()
    clients = {user: Client() for user in (owner, zoe, emile)}
    for user, client in clients.items():
        client.force_login(user)

    def made(user, name, config):
        experiment = lifecycle.launch(user, name, make_study(config))
        work()
        return experiment

    evolved = made(zoe, "evolved", GP)
    path = evolved.get_absolute_url()
    clients[zoe].post(f"{path}rename/", {"name": "evolved", "notes": "Private; =not a formula.\nÜber."})
    for action in (
        "share/",
        "runs/memory-2/share/",
        "champions/analyse/",
        "runs/memory-1/generations/3/analyse/",
    ):
        assert clients[zoe].post(path + action).status_code < 400
    clients[zoe].post("/workbench/", {"text": PROGRAM, "action": "keep", "name": "kept"})
    made(
        emile, "sweep", GP | {"agents": ["reactive", "memory"], "memory_size": [5, 20], "boxes": ["auto", 3]}
    )
    made(owner, "searches", SEARCHES)
    found = made(owner, "mazes", MAZES | {"elman": {"epochs": 100}, "lstm": {"epochs": 100}})
    mazes = read_mazes(files(found)["mazes.json"])
    learners = {"learners": ["gru", "mona", "program"], "program": {"rounds": 5}}
    made(emile, "uploaded", {"study": "metamaze", "maze_files": mazes[1:5]} | learners)
    upload = SimpleUploadedFile(
        "mazes.zip", body(clients[owner].get(f"{found.get_absolute_url()}archive.zip"))
    )
    clients[zoe].post("/experiments/import/", {"archive": upload})
    Experiment.objects.filter(imported=True).update(name="imported")

    turns.SHORTEST_SECONDS = turns.LONGEST_SECONDS = 0  # One step a slice.
    unfinished = {
        "stopped": (GP | {"seed": 2}, 20),
        "stopped-searches": (SEARCHES | {"seed": 2}, 30),
        "stopped-mazes": (MAZES | {"seed": 2, "learners": ["gru", "qlearning"]}, 20),
    }
    for name, (config, slices) in unfinished.items():
        experiment = lifecycle.launch(zoe, name, study := make_study(config))
        for _ in range(slices):
            take_turn()
        lifecycle.cancel(experiment)
        with ZipFile(OUT / f"{name}-finished.zip", "w", ZIP_DEFLATED) as archive:
            for file, pieces in all_files(study, run_locally(study)):
                archive.writestr(file, "".join(pieces))

    numbers = {}
    for experiment in Experiment.objects.order_by("pk"):
        name = f"analysis-{experiment.pk}" if experiment.parent else experiment.name
        numbers[name] = experiment.pk
        archive = body(clients[owner].get(f"{experiment.get_absolute_url()}archive.zip"))
        (OUT / f"{name}.zip").write_bytes(without_plotly(archive))
    links = {link.run.key if link.run else "whole": link.get_absolute_url() for link in evolved.links.all()}
    about = {"experiments": numbers, "links": links, "token of Zoë": ApiToken.issue(zoe, "Scripts")}
    (OUT / "contents.json").write_text(json.dumps(about, indent=1, ensure_ascii=False) + "\n")
    (OUT / "mazes.json").write_text(files(found)["mazes.json"])
    assert lab_command("backup", HOME / "lab.backup").returncode == 0
    (OUT / "lab.backup.xz").write_bytes(lzma.compress((HOME / "lab.backup").read_bytes()))
    for preset in ("teller-quick", "portegys-quick"):
        assert lab_command("run", "--preset", preset, "--out", HOME / preset).returncode == 0
        with ZipFile(OUT / f"{preset}.zip", "w", ZIP_DEFLATED) as archive:
            for file in sorted((HOME / preset).glob("*.csv")):
                archive.write(file, file.name)


if __name__ == "__main__":
    main()
