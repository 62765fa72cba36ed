import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[3]
PAGE = (CHECKOUT / "docs" / "gymnasium.md").read_text()


@pytest.mark.slow
def test_the_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    script = "\n".join(each for each in blocks if "sb3_contrib" not in each or find_spec("sb3_contrib"))
    named = dict(re.findall(r"^(MNEMOLAB_GYMNASIUM)=(\S+)", PAGE, re.MULTILINE))
    output = subprocess.check_output(
        [sys.executable, "-c", script], text=True, cwd=CHECKOUT, env=os.environ | named
    )
    assert re.match(r"([.#^>v<]( [.#^>v<]){5}\n){6}UpperLeft", output)
    assert 0 < int(re.search(r"goal in (\d+)%", output)[1]) < 34
    assert "Sense(name='Sense0', limit=16)" in output
