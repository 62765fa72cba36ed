import os
import shutil
import subprocess
import sys

from tests.processes import CHECKOUT


def setting(expression, home, **env):
    code = f"from labsite.settings import *; print({expression})"
    env = os.environ | {"MNEMOLAB_HOME": str(home)} | env
    return subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, env=env, text=True).split()


def test_two_labs_on_one_computer_share_no_cookie_even_if_one_is_a_copy(tmp_path):
    cookies = "SESSION_COOKIE_NAME, CSRF_COOKIE_NAME"
    first = setting(cookies, tmp_path / "a")
    assert setting(cookies, tmp_path / "a") == first
    assert set(setting(cookies, shutil.copytree(tmp_path / "a", tmp_path / "b"))).isdisjoint(first)


def test_a_host_may_be_given_as_it_stands_in_an_address(tmp_path, settings, client, db):
    hosts = "lab.example:8443, https://Other.example/,[fd00::1]:80"
    settings.ALLOWED_HOSTS = setting("*ALLOWED_HOSTS", tmp_path, MNEMOLAB_HOSTS=hosts)
    for host, status in (
        ("lab.example:8443", 200),
        ("other.example", 200),
        ("[fd00::1]", 200),
        ("x.example", 400),
    ):
        assert client.get("/healthz", headers={"Host": host}).status_code == status
