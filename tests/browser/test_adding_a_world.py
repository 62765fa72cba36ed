"""docs/adding-a-world.md, followed as written."""

import csv
import re
import tomllib

import pytest
from playwright.sync_api import expect

from engine.kernels import caching
from tests.browser.actions import button, link, open_new_experiment, wait_until_done
from tests.page_worlds import PAGE, SOURCES
from tests.processes import Lab, lab_command, path_with

pytestmark = pytest.mark.slow


@pytest.fixture
def installed(tmp_path):
    """A folder as pip leaves it, with the page's package. The other two worlds are added to that."""
    project = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])["project"]
    ((group, points),) = project["entry-points"].items()
    points |= {"guess": "guess:Guess", "rhythm": "rhythm:Rhythm"}
    (about := tmp_path / "site" / "beacon-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".format(**project)
    )
    (about / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, points.items())]))
    for name, source in SOURCES.items():
        (about.parent / f"{name}.py").write_text(source)
    return about.parent


@pytest.fixture
def lab(installed, tmp_path):
    with Lab(tmp_path / "home", workers=1, PYTHONPATH=path_with(installed)) as lab:
        yield lab


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def results(installed, out, *arguments):
    done = lab_command("run", *arguments, "--out", installed.parent / out, PYTHONPATH=path_with(installed))
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader((installed.parent / out / "results.csv").read_text().splitlines()))


def test_an_installed_world_is_in_the_form_and_is_learned_and_replayed(page, lab, installed):
    assert len(SOURCES["beacon"].splitlines()) <= 60
    open_new_experiment(page)
    link(page, "Arena").click()
    page.get_by_role("link", name="The arena, quickly").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("The arena, quickly")
    for choice in ("N-back", "Counting cards", "Prisoner's Dilemma", "Beacon", "Dice"):
        page.get_by_role("checkbox", name=choice, exact=True).click()
    page.get_by_label("Replicates").fill("4")
    page.locator("summary", has_text="Beacon").click()
    page.get_by_role("textbox", name="Length").fill("20")
    button(page, "Launch").click()
    wait_until_done(page)
    expect(page.locator("#finding")).to_contain_text(
        "Genetic programming scores higher than Reactive in Beacon"
    )
    experiment = page.url.removeprefix(lab.url)
    learned = list(csv.DictReader(lab.get(f"{experiment}results.csv").decode().splitlines()))

    page.locator("#run-beacon-gp-1").click()
    expect(page.locator("#finding")).to_contain_text("true score is 1.0000, over a sample of 2,048")
    link(page, "Open the champion").click()
    for step in range(1, 21):
        button(page, "Next step").click()
        expect(page.locator("#clock")).to_contain_text(f"Step {step} of 20")
    expect(page.locator(".game")).to_contain_text("Flash")

    (config := installed.parent / "experiment.toml").write_bytes(lab.get(f"{experiment}experiment.toml"))
    once = [config, "--set", "replicates=1"]
    assert results(installed, "before", *once) == learned[:2]
    edit(installed / "beacon.py", "< 0.2", "< 2.00")  # It now flashes at every step, so memory is no use.
    assert float(learned[1]["score"]) < 0.2
    assert float(results(installed, "after", *once)[1]["score"]) == pytest.approx(1)


def test_edited_rules_in_lanes_are_compiled_anew(installed):
    settings = "worlds=rhythm", "learners=gp", "replicates=1", "gp.generations=20", "gp.population=300"
    arguments = ["--preset", "arena-quick", *(word for each in settings for word in ("--set", each))]
    (before,) = results(installed, "before", *arguments)
    assert any(b"RhythmRules" in file.read_bytes() for file in caching.FOLDER.glob("play-*.kernel"))
    edit(installed / "rhythm.py", "HITS) + hit)", "HITS) + hit + hit)")
    (after,) = results(installed, "after", *arguments)
    assert float(after["score"]) == 2 * float(before["score"]) > 8


def test_the_pages_command_works(installed):
    arguments = re.search(r"\./lab run (.*) --out", PAGE)[1].split()
    rows = results(installed, "out", *arguments, "--set", "replicates=1")
    assert [round(float(row["score"])) for row in rows] == [1, 0, 0]
