"""The package, installed outside the checkout for a user who cannot write to it."""

import csv
import os
import subprocess
import sys

import pytest

from engine.studies.configs import make_study
from engine.studies.presets import PRESETS
from tests.processes import CHECKOUT, Lab, Visitor

pytestmark = pytest.mark.slow
# Root can write anywhere, unless it gives that power up.
AS_A_USER = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
)


def test_the_wheel_and_a_git_url_each_give_a_lab_that_finishes_an_experiment(tmp_path):
    def run(*command, **env):
        subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | {"PYTHONPATH": ""} | env)

    venv = tmp_path / "venv"
    pip = [venv / "bin" / "pip", "--quiet", "--disable-pip-version-check"]
    run(sys.executable, "-m", "venv", venv)
    run(*pip, "wheel", "--no-deps", CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    own = {"PYTHONPATH": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    for number, source in enumerate(
        [[wheel], ["--force-reinstall", "--no-deps", f"git+{CHECKOUT.as_uri()}"]]
    ):
        run(*pip, "install", *source)
        (package,) = venv.glob("lib/*/site-packages/engine")
        run("chmod", "-R", "a-w", venv)
        assert subprocess.call([*AS_A_USER, "touch", package / "note"], stderr=subprocess.DEVNULL)
        command = [*AS_A_USER, venv / "bin" / "mnemolab"]
        with Lab(tmp_path / f"home-{number}", 1, command, tmp_path, **own) as lab:
            lab.wait_for(experiment := lab.post("/presets/teller-quick/launch/"))
            assert len(lab.get(f"{experiment}results.csv").splitlines()) == 13
            for page in (
                "/records/",
                "/guide/metamazes/",
                "/static/agents/replay.js",
                "/static/plotly/plotly.min.js",
            ):
                assert lab.get(page)
            assert f"mnemolab link {lab.url}" in Visitor(lab.url, "/").get("/sign-in/").decode()
        run(*command, "run", "--preset", "arena-quick", "--out", f"quick-{number}", **own)
        run(venv / "bin" / "python", "-c", "import mnemolab; mnemolab.world('tartarus')")
        run("chmod", "-R", "u+w", venv)
    for number in (0, 1):
        with (tmp_path / f"quick-{number}" / "results.csv").open() as results:
            scores = [float(run["score"]) for run in csv.DictReader(results)]
        assert len(scores) == len(make_study(PRESETS["arena-quick"].config).runs())
