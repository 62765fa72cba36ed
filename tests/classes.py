"""A class of students in a real lab, without browsers."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor

from tests.processes import Visitor, wait_until

PASSWORD = "six boxes, eighty steps"
TERMS = {"title": "Push", "world": "tartarus", "time_zone": "UTC", "most_hand_ins": 5}


def enrol(lab, count):
    """Signed-in students, named student0 and so on."""
    invitation = re.search(r"/join/[-\w]+/", lab.get(lab.post("/class/invitations/")).decode())[0]

    def join(number):
        student = Visitor(lab.url, invitation, lab.certificate)
        student.post(invitation, username=f"student{number}", password1=PASSWORD, password2=PASSWORD)
        return student

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(join, range(count)))


def hand_in_together(students, assignment, texts):
    """Each from the workbench, and on to the leaderboard."""

    def hand_in(student, text):
        return student.post("/workbench/", text=text, assignment=assignment.split("/")[-2])

    with ThreadPoolExecutor(len(students)) as pool:
        assert set(pool.map(hand_in, students, texts)) == {assignment}


def final_results(lab, assignment):
    """The rows of its CSV by name, once nothing waits."""

    def finished():
        rows = list(csv.DictReader(lab.get(f"{assignment}results.csv").decode("utf-8-sig").splitlines()))
        return all(row["status"] != "waiting" for row in rows) and {row["name"]: row for row in rows}

    return wait_until(finished, 300, pause=0.25)
