"""A class of thirty on two workers: handing in at once, and the practical. Times are by the clock."""

import html
import json
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from engine.examples import example_agent
from tests import practical
from tests.classes import TERMS, enrol, final_results, hand_in_together
from tests.processes import Lab, Visitor, wait_until
from tests.services import published_lab

STUDENTS = 30


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print("Through nginx with TLS, on PostgreSQL and Redis")
        with published_lab(Path(folder)) as lab:
            handing_in(lab, enrol(lab, STUDENTS))
        print("On SQLite")
        with Lab(Path(folder, "plain")) as lab:
            handing_in(lab, students := enrol(lab, STUDENTS))
            the_practical(lab, students)


@contextmanager
def timed(lab: Lab, what: str) -> Iterator[None]:
    def worked() -> float:
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in lab.workers())
        return sum(int(each[11]) + int(each[12]) for each in stats) / os.sysconf("SC_CLK_TCK")

    began, before = time.monotonic(), worked()
    yield
    print(f"  {what}: {time.monotonic() - began:.1f} s, with {worked() - before:.1f} CPU s in the workers")


def handing_in(lab: Lab, students: list[Visitor]) -> None:
    """From the first request until the CSV has every score. The agents all differ, so no cache helps."""
    for kind, changed in (("program", _program), ("network", _network)):
        texts = [changed(example_agent(f"best-{kind}").text, number) for number in range(STUDENTS)]
        final_results(lab, assignment := lab.post("/assignments/new/", **TERMS))
        with timed(lab, f"{STUDENTS} variants of our best {kind}, handed in at once and scored"):
            hand_in_together(students, assignment, texts)
            assert {row["status"] for row in final_results(lab, assignment).values()} == {"scored"}


def _program(text: str, number: int) -> str:
    return text.replace("(main", f"(main (OR (LESS {number % 20} (Read {19 - number // 20}))") + ")"


def _network(text: str, number: int) -> str:
    file = json.loads(text)
    file["weights"]["policy"][0][0] += (1 + number) / 100
    return json.dumps(file)


def the_practical(lab: Lab, students: list[Visitor]) -> None:
    """Everyone launches each part at the same moment."""

    def together(what: str, launch: Callable[[Visitor], object]) -> None:
        with timed(lab, what), ThreadPoolExecutor(STUDENTS) as pool:
            list(pool.map(launch, students))
            wait_until(lambda: b"Nothing is waiting" in lab.get("/status/"), 900, pause=0.5)

    def set_as_printed(address: str) -> str:
        sent = TERMS | {"world": "", "own_seeds": "on"} | dict(parse_qsl(urlsplit(address).query))
        final_results(lab, assignment := lab.post("/assignments/new/", **sent))
        return assignment

    def launch(student: Visitor, form: str) -> str:
        return student.post(
            "/experiments/new/?preset=teller-quick",
            **{"name": "Mine"} | dict(parse_qsl(urlsplit(form).query)),
        )

    def own_form(student: Visitor) -> str:
        return html.unescape(re.search(r'href="([^"]+)">Open the form', student.get(contest).decode())[1])

    _, contest = map(set_as_printed, (practical.CUE, practical.CONTEST))
    corridor = dict(parse_qsl(urlsplit(practical.CUE).query))
    keep = partial(Visitor.post, path="/workbench/", action="keep")
    together("Part 2, an analysis", partial(keep, text=practical.LATCH, **corridor))
    together("Part 3, evolution", partial(launch, form=practical.EVOLUTION))
    together(
        "Part 4, two analyses", lambda student: [keep(student, example=each) for each in practical.EXAMPLES]
    )
    together("Part 5, annealing", lambda student: launch(student, own_form(student)))
