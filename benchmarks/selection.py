"""The CPU time of the preset teller with lexicase, against tournaments. The two take turns, run by run."""

import time
from collections import Counter

from engine.studies.configs import make_study, preset_config
from engine.studies.local import MemoryRows
from engine.studies.slices import do_slice

SCHEMES = "tournament", "lexicase"


def main() -> None:
    studies = {name: make_study(preset_config("teller") | {"selection": name}) for name in SCHEMES}
    studies["lexicase"].warm_up()
    seconds: dict[str, Counter[str]] = {name: Counter() for name in SCHEMES}
    for run in studies["tournament"].runs():
        for name, study in studies.items():
            began = time.process_time()
            do_slice(study, run, MemoryRows([]), None, float("inf"))
            seconds[name].update(dict.fromkeys((run.treatment, "all"), time.process_time() - began))
    usual, lexicase = seconds.values()
    print(f"{'CPU seconds':<14}{'tournament':>12}{'lexicase':>10}{'ratio':>7}")
    for agent in sorted(usual, key="all".__eq__):
        print(
            f"{agent:<14}{usual[agent]:>12.1f}{lexicase[agent]:>10.1f}{lexicase[agent] / usual[agent]:>7.2f}"
        )
