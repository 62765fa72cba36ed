"""Building and calling the C baseline."""

import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.gp import language
from engine.gp.language import Population
from engine.tartarus.settings import WorldSettings
from engine.tartarus.starts import Layouts

SYMBOLS = "FIRST_INPUT FIRST_FUNCTION RANDOM PARAMETER1 PARAMETER2 NOT READ OR LESS EQ ADD SUB WRITE ADF IF"
COMPILER = shutil.which("cc")


class ScalarInterpreter:
    def __init__(self, world: WorldSettings) -> None:
        self._world = world
        symbols = [f"-D{name}={getattr(language, name)}" for name in SYMBOLS.split()]
        source = Path(__file__).with_suffix(".c")
        with tempfile.TemporaryDirectory() as folder:
            library = f"{folder}/scalar.so"
            subprocess.run([COMPILER, "-O3", "-shared", "-fPIC", *symbols, source, "-o", library], check=True)
            self._library = ctypes.CDLL(library)

    def score(self, population: Population, starts: Layouts) -> NDArray[np.uint8]:
        points = np.zeros((len(population.sizes), len(starts)), np.uint8)
        following, grids = np.zeros(population.sizes.max(), np.int32), np.zeros((len(starts), 256), np.uint8)
        arrays = population.nodes, population.bounds, following, starts, grids, points
        world = self._world
        rules = world.box_count, world.board_size, world.step_count, population.memory_size
        self._library.score(*(array.ctypes for array in arrays), *points.shape, *rules)
        return points
