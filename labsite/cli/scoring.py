"""`lab score`: agents' exact scores."""

import json

from engine.tartarus.files import read_agent
from engine.tartarus.scoring import true_score
from engine.tartarus.settings import WorldSettings
from labsite.cli.terminal import compile_if_needed, naming, read_file


def score_agents(files: list[str], as_json: bool) -> None:
    agents = [read_file(file, read_agent) for file in files]
    compile_if_needed(["tartarus"])
    for file, agent in zip(files, agents, strict=True):
        with naming(file):
            score = true_score(agent, WorldSettings())
        if as_json:
            fields = {name: getattr(score, name) for name in ("starts", "points", "mean", "histogram")}
            print(json.dumps({"file": file, **fields}))
        else:
            print(f"{file}: {score.mean:.4f} ({score.points:,} points over {score.starts:,} starts)")
