"""What docs/practical.md tells a class to open."""

import re

from tests.processes import CHECKOUT

PAGE = (CHECKOUT / "docs/practical.md").read_text()
CUE, CONTEST = (f"/{each}" for each in re.findall(r"^assignments/new/\?\S+", PAGE, re.MULTILINE))
(EVOLUTION,) = (f"/{each}" for each in re.findall(r"^experiments/new/\?\S+", PAGE, re.MULTILINE))
EXAMPLES = re.findall(r"`examples/([-\w]+)/`", PAGE)
OVERWRITER, LATCH = re.findall(r"`(\(main .*?)`", PAGE)
