"""The share dialog, and what a link gives away."""

import html
import io
import re
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile

import pytest

from engine.studies.configs import make_study
from labsite.experiments.lifecycle import launch
from labsite.experiments.models import Experiment
from tests.labsite.conftest import TINY, TINY_MAZES, body, work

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


def test_a_runs_page_offers_only_tables_with_rows(owner, signed_in):
    experiment = finish(owner, TINY_MAZES)
    for run in experiment.runs.all():
        page = signed_in.get(f"{experiment.get_absolute_url()}runs/{run.key}/").text
        tables = set(re.findall(r'href="([^"]+\.csv)"', page))
        assert tables
        assert [table for table in tables if len(body(signed_in.get(table)).splitlines()) < 2] == []
