"""A whole class at once, on the default SQLite and folder queue."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.processes import Lab, Visitor

MEMBERS = 30
SHORTER = {"name": "Mine", "agents": "reactive,memory", "replicates": 2, "generations": 10}
PASSWORD = "six boxes, eighty steps"


@pytest.mark.slow
def test_thirty_members_join_and_launch_together(tmp_path, capfd):
    together = Barrier(MEMBERS)

    def take_part(number):
        member = Visitor(lab.url, invitation)
        member.post(invitation, username=f"student{number}", password1=PASSWORD, password2=PASSWORD)
        together.wait(timeout=120)
        experiment = member.post("/experiments/new/?preset=teller-quick", **SHORTER)
        member.wait_for(experiment)
        return member.get(f"{experiment}results.csv")

    with Lab(tmp_path) as lab, ThreadPoolExecutor(MEMBERS) as members:
        lab.post("/class/invitations/")
        invitation = re.search(r"/join/[-\w]+/", lab.get("/class/").decode())[0]
        (results,) = set(members.map(take_part, range(MEMBERS)))
    assert results.count(b"\n") == 5
    assert not re.search("Traceback|locked", capfd.readouterr().err)
