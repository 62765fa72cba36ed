"""`lab score`: agents' exact scores."""

import json

from engine.agents.files import read_agent
from engine.playing.scoring import true_score
from engine.tartarus.world import Tartarus
from labsite.cli.terminal import compile_if_needed, naming, read_file


def score_agents(files: list[str], as_json: bool) -> None:
    agents = [read_file(file, lambda text: read_agent(text, Tartarus())) for file in files]
    compile_if_needed(["tartarus"])
    for file, agent in zip(files, agents, strict=True):
        with naming(file):
            score = true_score(agent)
        if as_json:
            fields = {name: getattr(score, name) for name in ("starts", "points", "mean", "histogram")}
            print(json.dumps({"file": file, **fields}))
        else:
            print(f"{file}: {score.mean:.4f} ({score.points:,} points over {score.starts:,} starts)")
