"""Every feature through every interface, at a usual size and at ten times it, by the clock.

The settings are those of no preset. Populations and epochs are small, so that the time goes to the lab
around them; the section `scaling` raises those. Each is timed once, so the usual size pays for any first use.
"""

import math
import os
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

from django.conf import settings

import mnemolab
from benchmarks.asking import api, finished
from tests.processes import Lab, lab_command

Config = dict[str, Any]
INTERFACES = ("page", "API", "Python", "command")
SEED = int(os.environ.get("BENCH_SEED", "31"))
BRIEF = {"elman": {"epochs": 20}, "lstm": {"epochs": 20}, "gru": {"epochs": 20}, "mona": {"trials": 20}}
TINY = {"study": "tartarus", "agents": ["reactive"], "replicates": 1, "population": 10, "generations": 0}


def main() -> None:
    settings.configure()  # For the encoding of an upload.
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder, "lab")) as lab:
            Tour(lab, Path(folder), scale, times).take()
    print("Seconds at the usual size and at ten times it, and their ratio.")
    print(f"{'':<34}" + "".join(f"{name:>20}" for name in INTERFACES))
    for feature, own in times.items():
        print(
            f"{feature:<34}"
            + "".join(f"{cell(*own[name]) if name in own else '':>20}" for name in INTERFACES)
        )


def cell(usual: float, large: float) -> str:
    if large == math.inf:
        return f"{usual:.2f} refused"
    return f"{usual:.2f} {large:5.2f} {large / usual:4.1f}x"


class Tour:
    def __init__(self, lab: Lab, folder: Path, scale: int, times: dict[str, dict[str, list[float]]]) -> None:
        self.lab, self.folder, self.scale, self.times = lab, folder, scale, times

    def take(self) -> None:
        finished(self.lab, self.lab.launch(TINY))  # The workers are up.
        bred = {"study": "tartarus", "population": 30, "generations": 30}
        self.experiment("20 runs", bred | {"replicates": 5 * self.scale})
        mazes = {"study": "metamaze", "doors": [4], **BRIEF}
        found = {"mazes": 20 * self.scale, "candidates": 100 * self.scale}
        self.experiment("20 mazes", mazes | {"rooms": [12], "discovery": found})
        self.agent(
            "40 steps", {"agents": ["memory"], "population": 300, "generations": 25, "steps": 40 * self.scale}
        )
        found = {"mazes": 1, "candidates": 50}
        self.maze(
            "10 rooms", mazes | {"rooms": [10 * self.scale], "regimes": ["context"], "discovery": found}
        )
        self.whole_lab("10 experiments")

    def experiment(self, size: str, config: Config) -> None:
        config, out, archive = config | {"seed": SEED}, self.folder / size, self.folder / f"{size}.zip"
        path = self.timed(f"{size}: launch", "API", lambda: self.lab.launch(config))
        self.lab.post(f"{path}cancel/")
        toml = self.folder / f"{size}.toml"
        toml.write_bytes(self.lab.get(f"{path}experiment.toml"))
        self.page(f"{size}: launch", f"/experiments/new/?clone={path.strip('/')}")  # With its estimate.

        path = self.timed(f"{size}: run", "API", lambda: finished(self.lab, self.lab.launch(config)))
        result = self.timed(f"{size}: run", "Python", lambda: mnemolab.run(config, jobs=2))
        self.command(f"{size}: run", "run", toml, "--jobs", 2, "--out", out)

        self.page(f"{size}: results", path)
        self.timed(f"{size}: results", "API", lambda: api(self.lab, path.rstrip("/")))
        self.timed(f"{size}: results", "Python", lambda: result.finding)

        table = "generations" if config["study"] == "tartarus" else "curves"
        served = self.page(f"{size}: {table}.csv", f"{path}{table}.csv")
        assert served == (out / f"{table}.csv").read_bytes()
        self.timed(f"{size}: {table}.csv", "API", lambda: api(self.lab, f"{path}{table}.csv"))
        self.timed(f"{size}: {table}.csv", "Python", lambda: result.table(table))

        self.page(f"{size}: compare", f"{path}compare/")
        self.timed(f"{size}: compare", "Python", lambda: mnemolab.compare(result).finding)
        self.command(f"{size}: compare", "compare", out)

        self.page(f"{size}: export", f"{path}archive.zip")
        archive.write_bytes(self.timed(f"{size}: export", "API", lambda: api(self.lab, f"{path}archive.zip")))
        self.timed(f"{size}: export", "Python", lambda: result.save(self.folder / "saved.zip"))
        self.timed(f"{size}: import", "page", lambda: self.lab.import_archive(archive))

    def agent(self, size: str, changes: Config) -> None:
        config, file = TINY | changes | {"seed": SEED}, self.folder / "agent.lisp"
        path = finished(self.lab, self.lab.launch(config))
        page = f"{path}runs/memory-1/generations/{config['generations']}/"
        self.page(f"{size}: replay", page)
        file.write_text(mnemolab.run(config).files["memory-1.lisp"])

        bench = f"/workbench/?world=tartarus&steps={config['steps']}"
        changed = file.read_text().replace("(main", "(main (OR 0") + ")"  # Or its score would be known.
        self.timed(f"{size}: score", "page", lambda: self.lab.post(bench, text=changed))
        # A file for Tartarus names no settings, and alone would play the standard game.
        world = mnemolab.world("tartarus", steps=config["steps"])
        named = file, "--set", f"steps={config['steps']}"
        self.timed(f"{size}: score", "Python", lambda: mnemolab.score(file, world))
        self.command(f"{size}: score", "score", *named)

        def analysed() -> None:
            self.lab.post(f"{page}analyse/")
            finished(self.lab, f"/experiments/{int(Path(path).name) + 1}/")  # It is the next experiment.
            self.lab.get(page)

        self.timed(f"{size}: analyse", "page", analysed)
        self.timed(f"{size}: analyse", "Python", lambda: mnemolab.analyse(file, world))
        self.command(f"{size}: analyse", "analyse", *named, "--jobs", 2, "--out", self.folder / "analysis")

    def maze(self, size: str, config: Config) -> None:
        path = finished(self.lab, self.lab.launch(config | {"seed": SEED}))
        runs = {
            name: f"{path}runs/{key}/"
            for key, name in re.findall(r'id="run-((\w+)-.*?)"', self.lab.get(path).decode())
        }
        self.page(f"{size}: the maze", f"{runs['mazes']}mazes/0/")
        for learner in ("lstm", "mona"):
            self.page(f"{size}: replay, {learner}", replay := f"{runs[learner]}mazes/0/trials/0/")
            try:
                self.page(f"{size}: analyse, {learner}", f"{replay}?part=analysis")
            except HTTPError as error:  # The page does this work itself, so it refuses long trials.
                if error.code != HTTPStatus.UNPROCESSABLE_ENTITY:
                    raise
                self.times[f"{size}: analyse, {learner}"]["page"].append(math.inf)

    def whole_lab(self, size: str) -> None:
        for path in [self.lab.launch(TINY | {"seed": seed}) for seed in range(10 * self.scale)]:
            finished(self.lab, path)
        self.page(f"{size}: list", "/experiments/")
        self.timed(f"{size}: list", "API", lambda: api(self.lab, "/experiments"))
        self.page(f"{size}: all-results.csv", "/experiments/all-results.csv")
        self.page(f"{size}: Records", "/records/")
        self.command(f"{size}: backup", "backup", self.folder / "backup.sqlite3")

    def timed[T](self, feature: str, interface: str, action: Callable[[], T]) -> T:
        began = time.monotonic()
        outcome = action()
        self.times[feature][interface].append(time.monotonic() - began)
        return outcome

    def page(self, feature: str, path: str) -> bytes:
        return self.timed(feature, "page", lambda: self.lab.get(path))

    def command(self, feature: str, *arguments: object) -> None:
        done = self.timed(
            feature, "command", lambda: lab_command(*arguments, MNEMOLAB_HOME=str(self.lab.home))
        )
        assert done.returncode == 0, done.stderr
