"""Tiny kernels in scratch packages, each run in a process of its own, as after an edit."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.kernels import caching
from engine.kernels.dependencies import kernel_key
from engine.kernels.describing import UncacheableError
from tests.processes import CHECKOUT

HEADER = """
import importlib, operator
from typing import NamedTuple
import numpy as np
from numba import types
from numba.extending import intrinsic, overload, overload_method
from engine.kernels.compiling import distinct, inlined, kernel
"""
HELPER = "@inlined\ndef helper(): return VALUE"
TYPED = "def typed(): ...\n@overload(typed)\ndef _():\n    {}\n    return lambda: number\n"
RULES = "class Rules(NamedTuple):\n    size: int\n    def step(self): return {}\n"
GENERIC = """
def step(rules): ...
@overload(step, inline="always", strict=False)
def _(rules): return getattr(rules.instance_class, "step")
@kernel
def play(rules): return step(rules)
"""
# Each case: the module that is edited, what the kernel's module says of it, and what the kernel returns.
CASES = {
    "from": (HELPER, "from pack.NAME import helper", "helper()"),
    "dotted": (HELPER, "import pack.NAME", "pack.NAME.helper()"),
    "as": (HELPER, "import pack.NAME as other", "other.helper()"),
    "relative": ("N = VALUE", "from . import NAME", "NAME.N"),
    "lazy": ("N = VALUE", "lazy from .NAME import N\n" + TYPED.format("number = N"), "typed()"),
    "star": (HELPER, "from .NAME import *", "helper()"),
    "inside": ("N = VALUE", TYPED.format("from .NAME import N as number"), "typed()"),
    "by_name": ("N = VALUE", TYPED.format("number = importlib.import_module('pack.NAME').N"), "typed()"),
    "computed_name": (
        "N1 = VALUE",
        "from . import NAME\n" + TYPED.format("number = getattr(NAME, f'N{1}')"),
        "typed()",
    ),
    "re_exported": ("N = VALUE", "from pack.middle import N", "N"),
    "array": ("N = np.arange(2000) * VALUE", "from .NAME import N", "N[1]"),
    "dtype": ("N = np.dtype(f'i{VALUE}')", "from .NAME import N", "np.zeros(1, N).itemsize"),
    "default": ("@inlined\ndef helper(n=VALUE): return n", "from .NAME import helper", "helper()"),
    "closure": (
        "def make(n): return inlined(lambda: n)\nhelper = make(VALUE)",
        "from .NAME import helper",
        "helper()",
    ),
    "kernel": ("@kernel\ndef inner(): return VALUE", "from .NAME import inner", "inner()"),
    "intrinsic": (
        "@intrinsic\ndef made(_): return types.int64(), lambda c, *_: c.get_constant(types.int64, VALUE)",
        "from .NAME import made",
        "made()",
    ),
    "method": (
        "@overload_method(types.Integer, 'worth')\ndef _(n): return lambda n: VALUE",
        "from . import NAME",
        "(5).worth()",
    ),
    "operator": (
        "@overload(operator.matmul)\ndef _(a, b):\n"
        "    if getattr(a, 'instance_class', None) is Pair: return lambda a, b: VALUE\n"
        "from .pair import Pair",
        "from . import NAME\nfrom .pair import Pair",
        "Pair(0, 0) @ 0",
    ),
}
WORLDS = {  # Classes of one name and one shape, in packages that the kernel knows nothing of.
    "plug_a": RULES.format("VALUE"),
    "plug_b": f"{HELPER}\n{RULES.format('helper() + 10')}",
}
REPORT = """
import importlib, json, sys
from engine.kernels.compiling import distinct
from pack.generic import play
report = {}
for name in sys.argv[1:]:
    if name.startswith("plug"):
        kernel, arguments = play, [distinct(importlib.import_module(name).Rules(0))]
    else:
        kernel, arguments = importlib.import_module(f"pack.uses_{name}").run, []
    before = kernel.stats.cache_misses.total()
    report[name] = kernel(*arguments), kernel.stats.cache_misses.total() > before
print(json.dumps(report))
"""


class Project:
    def __init__(self, folder, cache):
        self.folder, self.cache = folder, cache
        self.write("pack/__init__", "")
        self.write("pack/generic", GENERIC)
        self.write("pack/middle", "from .re_exported_part import N")
        self.write("pack/pair", "class Pair(NamedTuple):\n    a: int\n    b: int")
        for name, (_, imports, result) in CASES.items():
            source = f"{imports}\n@kernel\ndef run(): return {result}"
            self.write(f"pack/uses_{name}", source.replace("NAME", f"{name}_part"))
        self.set([*CASES, *WORLDS], 1)

    def write(self, module, source):
        (file := self.folder / f"{module}.py").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(HEADER + source + "\n")

    def set(self, names, value):
        for name in names:
            module = f"{name}/__init__" if name in WORLDS else f"pack/{name}_part"
            self.write(module, (WORLDS.get(name) or CASES[name][0]).replace("VALUE", str(value)))

    def start(self, *names, script=REPORT):
        own = {"NUMBA_CACHE_DIR": str(self.cache), "PYTHONPATH": f"{self.folder}{os.pathsep}{CHECKOUT}"}
        command = [sys.executable, "-B", "-c", script, *names]
        return subprocess.Popen(command, env=os.environ | own, stdout=subprocess.PIPE)

    def run(self, *names, script=REPORT):
        """For each name, its result and whether it had to be compiled."""
        return json.loads(self.start(*names, script=script).communicate()[0])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "checkout", tmp_path / "cache")


def expected(name, value, compiled):
    return [value + 10 * (name == "plug_b"), compiled]


@pytest.mark.slow
def test_an_edit_recompiles_the_kernels_that_it_reaches_and_no_others(project):
    names = [*CASES, *WORLDS]
    values = dict.fromkeys(names, 1)
    assert project.run(*names) == {name: expected(name, 1, True) for name in names}
    for edited in names[::2], names[1::2]:
        project.set(edited, 2)
        values |= dict.fromkeys(edited, 2)
        names.reverse()
        assert project.run(*names) == {name: expected(name, values[name], name in edited) for name in names}


@pytest.mark.slow
def test_another_checkout_with_unrelated_edits_and_a_plug_in_fewer_compiles_nothing(project, tmp_path):
    project.run(*CASES, *WORLDS)
    other = Project(tmp_path / "other", project.cache)
    shutil.rmtree(project.folder)
    shutil.rmtree(other.folder / "plug_a")
    for file in other.folder.rglob("*.py"):
        file.write_text(f"# Every line moves.\n{file.read_text()}\ndef unrelated(): return 3\n")
    names = [name for name in (*CASES, "plug_b") if name != "computed_name"]
    assert other.run(*names) == {name: expected(name, 1, False) for name in names}


@pytest.mark.slow
def test_look_alike_worlds_compiled_at_once_in_different_processes_keep_their_own_rules(project):
    script = """
import importlib, numba, sys
from pack.generic import play
worlds = [importlib.import_module(name).Rules(0) for name in sys.argv[1:]]
for world in worlds:
    play.compile((numba.typeof(world),))
both = numba.njit(lambda first, last: [play(first), play(last)])
print([both(worlds[0], worlds[-1]), play.stats.cache_misses.total()])
"""
    for process in [project.start(name, script=script) for name in (*WORLDS, *WORLDS)]:
        process.communicate()
        assert process.returncode == 0
    assert project.run(*WORLDS, script=script) == [[1, 11], 0]


@pytest.mark.slow
def test_damaged_files_are_replaced(project):
    names = "from", "as", "star"
    project.run(*names)
    empty, short, changed = project.cache.rglob("*.kernel")
    empty.write_bytes(b"")
    short.write_bytes(short.read_bytes()[:-100])
    changed.write_bytes(changed.read_bytes().replace(b"ELF", b"elf"))
    for compiled in True, False:
        assert project.run(*names) == {name: [1, compiled] for name in names}


@pytest.mark.slow
def test_kernels_run_where_nothing_can_be_written(project):
    project.cache.write_text("Not a folder")
    assert project.run("from") == {"from": [1, True]}


@pytest.mark.slow
def test_a_constant_changed_in_a_running_process_does_not_spoil_the_cache(project):
    source = "N = {}\n@inlined\ndef helper(): return N\n@kernel\ndef a(): return helper()\n"
    source += "@kernel\ndef b(): return helper()"
    project.write("live", source.format(1))
    assert project.run(script="import live; live.a(); live.N = 2; print(live.b())") == 1  # Numba froze it.
    project.write("live", source.format(2))
    assert project.run(script="import live; print(live.b())") == 2


@pytest.mark.slow
def test_rules_written_in_a_script_can_be_run_again_and_edited(project):
    script = HEADER + RULES + "from pack.generic import play\nprint([play(Rules(0)), play(Rules(0))])"
    for value in 1, 1, 2:
        assert project.run(script=script.format(value)) == [value, value]


def test_a_kernel_that_reaches_an_endless_web_of_objects_has_no_key():
    web = []
    for _ in range(50):
        web = [web, web]
    with pytest.raises(UncacheableError):
        kernel_key(lambda: web, ())


WARMING = """
import json
from engine.studies import warming
class Tiny:
    kernels_from = ""
    def warm_up():
        from pack.uses_from import run
        run()
warming.STUDIES["tiny"] = Tiny
if needed := warming.uncompiled(["tiny"]):
    warming._compile("tiny")
print(json.dumps([bool(needed), bool(warming.uncompiled(["tiny"]))]))
"""


@pytest.mark.slow
def test_a_study_is_compiled_ahead_again_after_an_edit_an_installation_or_a_loss(project):
    assert project.run(script=WARMING) == [True, False]
    assert project.run(script=WARMING) == [False, False]
    for change in (
        lambda: next(project.cache.rglob("*.kernel")).unlink(),
        lambda: project.set(["from"], 22),
        (project.folder / "plug_c-1.0.dist-info").mkdir,
    ):
        change()
        assert project.run(script=WARMING) == [True, False]
    assert project.run("from") == {"from": [22, False]}


def test_pruning_takes_only_what_is_ours_and_long_unused(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "ROOT", tmp_path)
    monkeypatch.setattr(caching, "FOLDER", tmp_path / "ours")
    key, numbas = "a" * 32, f"gp_{'b' * 40}/edits.make-68.py311.nbi"
    pruned = [f"ours/play-{key}.kernel", f"ours/new-{key}.partial", f"{'0' * 16}/{numbas}"]
    used = [f"ours/walk-{key}.kernel", f"{'1' * 16}/{numbas}"]
    foreign = ["ours/notes.txt", numbas, f"{'2' * 16}/{numbas}", f"{'2' * 16}/thesis.tex"]
    for name in (*pruned, *used, *foreign):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    long_ago = time.time() - 2 * caching.KEPT_SECONDS
    for path in list(tmp_path.rglob("*")):
        os.utime(path, (long_ago, long_ago))
    caching.read(tmp_path / used[0])
    os.utime(tmp_path / used[1], (time.time(), long_ago))
    caching.prune()
    left = {path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()}
    assert left == set(map(Path, used + foreign))
    assert not (tmp_path / ("0" * 16)).exists()
