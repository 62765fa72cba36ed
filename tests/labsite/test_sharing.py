"""The share dialog, and what a link gives away."""

import html
import io
import json
import re
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile

import pytest

from engine.metamaze.files import read_mazes
from engine.studies.configs import make_study, read_config
from engine.studies.metamaze.runs import MAZES_PER_RUN
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, TINY_MAZES, body, work
from tests.released.test_format_1 import FROZEN

NOTES = "Marked 3 out of 10"
OTHERS_PROGRAM = "(main (ADD 17 (SUB 19 13)))"


def finish(owner, config):
    experiment = launch(owner, "Shared", make_study(config))
    Experiment.objects.update(notes=NOTES)
    work()
    return experiment


def offered(dialog):
    return [
        html.unescape(url) for url in re.findall(r'value="http://testserver(/shared/[^"]+)"', dialog.text)
    ]


def crawl(client, link, *more):
    """The text of one page or file of each kind that a link leads to, by address."""
    root = link.get_absolute_url()
    texts, kinds, waiting = {}, set(), [root, *(root + path for path in more)]
    while waiting:
        address = waiting.pop()
        if (kind := re.sub(r"\d+", "", urlsplit(address)._replace(fragment="").geturl())) in kinds:
            continue
        kinds.add(kind)
        answer = client.get(address, follow=True)
        if (content := body(answer)).startswith(b"PK"):
            with ZipFile(io.BytesIO(content)) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        texts[address] = content.decode()
        here = answer.request["PATH_INFO"]
        found = (urljoin(here, html.unescape(href)) for href in re.findall(r'href="([^"]+)"', texts[address]))
        waiting += [each for each in found if each.startswith(root)]
    return texts


def holding(secret, texts):
    return [address for address, text in texts.items() if secret in " ".join(text.split())]


def test_opening_the_dialog_makes_no_link_and_asking_twice_makes_one(queued, signed_in):
    share = f"{queued.get_absolute_url()}share/"
    assert offered(signed_in.get(share)) == []
    assert not queued.links.exists()
    assert offered(signed_in.post(share)) == offered(signed_in.post(share)) == offered(signed_in.get(share))
    assert offered(signed_in.get(share)) == [queued.links.get().get_absolute_url()]


@pytest.mark.parametrize("view", ["conditions/2/", "compare/?group=a&group=b&reference=b", "?page=2#runs"])
def test_the_link_opens_on_the_view(owner, signed_in, view):
    page = (sweep := launch(owner, "Sweep", make_study(TINY | {"memory_size": [5, 10]}))).get_absolute_url()
    dialog = signed_in.post(f"{page}share/", headers={"HX-Current-URL": f"http://testserver{page}{view}"})
    assert offered(dialog) == [sweep.links.get().get_absolute_url() + view]


def test_links_to_a_sweeps_runs_name_their_condition(owner, signed_in):
    page = launch(owner, "Sweep", make_study(TINY | {"memory_size": [5, 10]})).get_absolute_url()
    for condition in (1, 2):
        signed_in.post(f"{page}conditions/{condition}/runs/memory-1/share/")
    labels = re.findall(
        r"Only the run “Memory, replicate 1”, with ([^<]+)", signed_in.get(f"{page}share/").text
    )
    assert labels == ["memory_size = 5", "memory_size = 10"]


def test_no_link_shows_the_notes(owner, signed_in, client):
    experiment = finish(owner, TINY)
    for run in None, experiment.runs.get(key="memory-1"):
        texts = crawl(client, experiment.links.create(run=run))
        assert any(address.endswith("archive.zip") for address in texts) == (run is None)
        assert holding(NOTES, texts) == []
    assert NOTES in signed_in.get(experiment.get_absolute_url()).text
    with ZipFile(io.BytesIO(body(signed_in.get(f"{experiment.get_absolute_url()}archive.zip")))) as archive:
        assert json.loads(archive.read("manifest.json"))["notes"] == NOTES


@pytest.mark.parametrize(
    ("config", "run"),
    [
        (
            {"study": "analysis", "boards": 100, "steps": 5}
            | {
                "subjects": [
                    {"name": "mine", "agent": "reactive", "text": "(main 0)"},
                    {"name": "other", "agent": "reactive", "text": OTHERS_PROGRAM},
                ]
            },
            "mine",
        ),
        (
            TINY
            | {"agents": "reactive,controller", "replicates": 1, "founder": OTHERS_PROGRAM}
            | {"controller": {"states": 2, "evaluations": 100_000}},
            "controller-1",
        ),
    ],
)
def test_a_runs_link_shows_no_other_runs_program(owner, member, client, config, run):
    experiment = finish(owner, config)
    client.force_login(member)
    for shared, is_shown in (None, True), (experiment.runs.get(key=run), False):
        link = experiment.links.create(run=shared)
        texts = crawl(client, link, "?beside=other", f"runs/{run}/agent/?beside=other")
        texts["clone"] = client.get(f"/experiments/new/?clone=shared/{link.token}").text
        assert bool(holding(OTHERS_PROGRAM, texts)) == is_shown, holding(OTHERS_PROGRAM, texts)


def test_a_runs_link_shows_no_other_runs_mazes_or_conditions(owner, member, client):
    mazes = read_mazes((FROZEN / "mazes.json").read_text())  # Three with 5 rooms, and three with 8.
    mazes = [*mazes[:1] * MAZES_PER_RUN, *mazes[2:]]
    sweep = launch(owner, "Sweep", make_study(TINY_MAZES | {"maze_files": mazes, "seed": [1, 987654321]}))
    link = sweep.links.create(run=sweep.runs.get(condition=1, key=f"elman-context-d3-r5-m{MAZES_PER_RUN}"))
    texts = crawl(client, link)
    assert holding("987654321", texts) == []
    (settings,) = (text for address, text in texts.items() if address.endswith(".toml"))
    client.force_login(member)
    cloned = client.get(f"/experiments/new/?clone=shared/{link.token}").context["draft"].study
    for study in make_study(read_config(settings)), cloned:
        assert [maze.paths for maze in study.config.maze_files] == [mazes[MAZES_PER_RUN].paths]


def test_a_runs_page_offers_only_tables_with_rows(owner, signed_in):
    experiment = finish(owner, TINY_MAZES)
    for run in experiment.runs.all():
        page = signed_in.get(f"{experiment.get_absolute_url()}runs/{run.key}/").text
        tables = set(re.findall(r'href="([^"]+\.csv)"', page))
        assert tables
        assert [table for table in tables if len(body(signed_in.get(table)).splitlines()) < 2] == []
