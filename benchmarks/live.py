"""What a user waits for, in a real lab and a real browser. Times are by the clock."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.asking import finished
from tests.processes import CHECKOUT, Lab, lab_command

DRAWN = (
    "() => document.querySelector('[data-chart=held_out_score] .plot')?.data?.some(t => t.line && !t.fill)"
)
STEPPING = """() => {
    const began = performance.now();
    for (let step = 0; step < 80; step++) forward.click(), document.body.offsetTop;
    return (performance.now() - began) / 80;
}"""


def timed(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


def main() -> None:
    helping = median(timed(lambda: subprocess.check_output([CHECKOUT / "lab", "--help"])) for _ in range(5))
    print(f"--help: {helping:.2f} s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
        for start in ("First", "Warm"):
            began = time.monotonic()
            with Lab(folder / "lab", **cache) as lab:
                print(f"{start} start, to the first page: {time.monotonic() - began:.1f} s")
                finished(lab, lab.post("/presets/teller-quick/launch/"))
                if start == "Warm":
                    studies(lab, folder, cache)
                    if browser := shutil.which("chromium"):
                        in_a_browser(lab, browser)


def studies(lab: Lab, folder: Path, cache: dict[str, str]) -> None:
    for preset in ("teller", "portegys"):
        began = time.monotonic()
        experiment = finished(lab, lab.post(f"/presets/{preset}/launch/"))
        served, began = time.monotonic() - began, time.monotonic()
        lab_command("run", "--preset", preset, "--jobs", 2, "--out", folder / preset, **cache)
        alone = time.monotonic() - began
        same = lab.get(f"{experiment}results.csv") == (folder / preset / "results.csv").read_bytes()
        print(f"{preset}: {served:.1f} s on two workers, {alone:.1f} s with lab run: {served / alone:.2f}x")
        print(f"  same bytes: {same}; its page takes {1000 * timed(partial(lab.get, experiment)):.0f} ms")
    peaks = [
        re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1] for pid in lab.workers()
    ]
    print(f"A worker's peak memory: {max(map(int, peaks)) / 1000:.0f} MB")


def in_a_browser(lab: Lab, executable: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page(base_url=lab.url)

        def click(name: str) -> None:
            page.get_by_role("button", name=name).first.click()

        page.goto(lab.sign_in_link)
        for time_ in ("first", "second", "third"):
            page.goto("/")
            time.sleep(2)
            waited = timed(lambda: (click("Reproduce Teller"), page.wait_for_function(DRAWN)))
            print(f"From the click to the first points, the {time_} time: {waited:.1f} s")
            lab.post(page.url.removeprefix(lab.url) + "cancel/")
        time.sleep(3)
        replay = "/examples/best-program/?board=random"
        opening = [
            timed(lambda: (page.goto(replay), page.wait_for_selector("#tree .lit", state="attached")))
            for _ in range(5)
        ]
        size = re.search(r"\d+ nodes", page.inner_text(".finding"))[0]
        print(f"A replay of {size} opens in {1000 * opening[0]:.0f} ms, then {1000 * median(opening):.0f} ms")
        page.locator("#tree").scroll_into_view_if_needed()
        print(f"  a step of it takes {page.evaluate(STEPPING):.1f} ms to draw")
        analysing = timed(lambda: (click("Analyse this agent"), page.wait_for_selector(".facts .answers")))
        print(f"  its damage study and mental models, from the click to the figures: {analysing:.1f} s")
        example = CHECKOUT / "engine" / "examples" / "best-program.lisp"
        changed = example.read_text().replace("(main", "(main (OR 0") + ")"
        scoring = timed(lambda: lab.post("/workbench/", text=changed))
        print(f"  a new true score on the workbench: {1000 * scoring:.0f} ms")
