import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("lab", derandomize=True, deadline=None, database=None)
settings.load_profile("lab")


def missing(what):
    """Skip a test that lacks a service or data; in CI, where everything is installed, fail it."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def check_data():
    """The folder of outside check data, with `tartarus/`, `metamaze/` and `dilemma/` in it."""
    if not (folder := os.environ.get("MNEMOLAB_CHECK_DATA")):
        missing("The outside check data (MNEMOLAB_CHECK_DATA)")
    return Path(folder)
