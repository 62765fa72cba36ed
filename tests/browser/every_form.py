"""Every form that posts, and how to get to it. No worker runs meanwhile, so only forms change the lab."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from itertools import count
from typing import NamedTuple

from tests.processes import CHECKOUT

PASSWORD = "six boxes, eighty steps"
TINY = {"agents": "memory", "replicates": 1, "generations": 1, "population": 10}
_numbers = count(1)


class Form(NamedTuple):
    template: str
    route: str
    button: str
    page: Callable  # Readies the lab, and gives the address.
    typed: dict = {}  # By the name of the field.
    opener: str = ""  # The button of its dialog.
    user: str = "owner"


def query(lab, sql):
    with closing(sqlite3.connect(lab.home / "lab.sqlite3")) as database, database:
        return database.execute(sql).fetchall()


def at(address):
    return lambda lab: address


def queued(lab):
    return lab.post("/experiments/new/", name="Tiny", **TINY)


def finished(below=""):
    return lambda lab: lab.finished.pop() + below


def withdrawn(lab):
    return lab.import_archive(CHECKOUT / "tests/released/format-1/kept.zip")


def cancelled(lab):
    return lab.post(f"{queued(lab)}cancel/")


def shared(lab):
    lab.post(f"{(address := queued(lab))}share/")
    return address


def uninviting(lab):
    for (number,) in query(lab, "SELECT id FROM accounts_invitation"):
        lab.post(f"/class/invitations/{number}/withdraw/")
    return "/class/"


def inviting(lab):
    uninviting(lab)
    return lab.post("/class/invitations/")


def invitation(lab):
    return re.search(r"/join/[-\w]+/", lab.get(inviting(lab)).decode())[0]


def _on_member(lab, action, **fields):
    ((number,),) = query(lab, "SELECT id FROM auth_user WHERE username = 'bob'")
    return lab.post(f"/class/members/{number}/{action}/", **fields)


def let_in(lab):
    return _on_member(lab, "access", allowed="")


def suspended(lab):
    return _on_member(lab, "access")


def reset_link(lab):
    let_in(lab)
    return re.search(r"/password/[-\w/]+", lab.get(_on_member(lab, "reset")).decode())[0]


def with_token(lab):
    return lab.post("/account/tokens/", name=f"Script {next(_numbers)}")


def assignment(below=""):
    return lambda lab: lab.post("/assignments/new/", **TERMS) + below


def with_assignment(page):
    return lambda lab: assignment()(lab) and page(lab)


def unscored(lab):
    address = assignment()(lab)
    newest = "SELECT max(scoring_id) FROM course_assignment"
    query(lab, f"UPDATE experiments_experiment SET results_version = 0 WHERE id = ({newest})")
    return address


TERMS = {"title": "Push", "world": "tartarus", "time_zone": "UTC", "most_hand_ins": 5}
NEW = {"new_password1": PASSWORD, "new_password2": PASSWORD}
FORMS = [
    Form("parts/launch", "launch-preset", "Reproduce Teller", at("/")),
    Form(
        "experiments/new", "new", "Launch", at("/experiments/new/?seed=3"), {"name": "A", "replicates": "2"}
    ),
    Form("experiments/list", "import", "Import it", at("/experiments/"), {"archive": ""}, "Import"),
    Form("experiments/experiment", "cancel", "Cancel", queued),
    Form("experiments/experiment", "resume", "Resume", cancelled),
    Form("experiments/experiment", "delete", "Delete for good", queued, opener="Delete"),
    Form("experiments/extend", "extend", "Go on", finished(), {"replicates": "2"}, "Extend"),
    Form("experiments/rename", "rename", "Save", queued, {"name": "B", "notes": "1\n2"}, "Name and notes"),
    Form("experiments/link", "share", "Make a link to the experiment", queued, opener="Share"),
    Form("experiments/link", "revoke", "Revoke", shared, opener="Share"),
    Form(
        "agents/workbench", "workbench", "Keep, replay and analyse", at("/workbench/"), {"text": "(main 0)"}
    ),
    Form("agents/analysis", "workbench", "Analyse this agent", at("/examples/teller-reactive/")),
    Form(
        "agents/analysis",
        "analyse-individual",
        "Analyse this agent",
        finished("runs/memory-1/generations/0/"),
    ),
    Form("agents/champions", "analyse-champions", "Analyse 1 champion", finished("champions/")),
    Form("analysis/ask_history", "analyse-history", "Analyse over generations", finished("runs/memory-1/")),
    Form("analysis/again", "analyse-again", "Analyse again", withdrawn),
    Form(
        "course/new",
        "new-assignment",
        "Set the assignment",
        at("/assignments/new/"),
        {"title": "Push", "text": "1\n2", "deadline": "2999-01-08T17:00"},
    ),
    Form("course/edit", "edit-assignment", "Save", assignment("edit/"), {"title": "Pull"}),
    Form("course/edit", "delete-assignment", "Delete for good", assignment("edit/"), opener="Delete"),
    Form("course/assignment", "score-again", "Score them again", unscored),
    Form(
        "course/hand_in",
        "hand-in-individual",
        "Hand it in",
        with_assignment(finished("runs/memory-1/")),
        opener="Hand in",
    ),
    Form("accounts/class", "invite", "Make an invitation link", uninviting),
    Form("accounts/class", "withdraw", "Withdraw", inviting),
    Form("accounts/class", "class", "Save the limit", at("/class/"), {"hours": "3"}),
    Form("accounts/class", "set-access", "Let back in", suspended),
    Form("accounts/confirm", "set-access", "Suspend and cancel work", let_in, opener="Suspend"),
    Form("accounts/confirm", "reset-password", "Reset it", let_in, opener="Reset password"),
    Form("accounts/account", "make-token", "Make a token", at("/account/"), {"name": "Notebook"}),
    Form("accounts/account", "revoke-token", "Revoke", with_token),
    Form("accounts/account", "sign-out", "Sign out", at("/account/")),
    Form(
        "accounts/account",
        "account",
        "Save the password",
        at("/account/"),
        NEW | {"old_password": PASSWORD},
        user="ada",
    ),
    Form(
        "accounts/sign_in",
        "sign-in",
        "Sign in",
        at("/sign-in/"),
        {"username": "ada", "password": PASSWORD},
        user="",
    ),
    Form("accounts/choose_password", "choose-password", "Save and sign in", reset_link, NEW, user=""),
    Form(
        "accounts/join",
        "join",
        "Make my account",
        invitation,
        {"username": "abe", "password1": PASSWORD, "password2": PASSWORD},
        user="",
    ),
]
