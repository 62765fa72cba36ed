"""Fresh sign-in links for a running lab's owner, since each works once."""

import subprocess
import sys

# What `lab link` does, in a process that stays: starting one for each link takes over a second.
PRINT_ON_DEMAND = """
import sys
from labsite.cli.database import set_up_django
set_up_django()
from django.db import connection
from labsite.accounts.owner import sign_in_path
for _ in sys.stdin:
    print(sign_in_path(), flush=True)
    connection.close()
"""


class OwnerLinks:
    def __init__(self, folder, environment):
        self._options, self._process = {"cwd": folder, "env": environment, "text": True}, None

    def new_path(self):
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-c", PRINT_ON_DEMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **self._options,
        )
        print(file=self._process.stdin, flush=True)
        return self._process.stdout.readline().strip()

    def close(self):
        if self._process:
            self._process.communicate(timeout=30)
            self._process = None
