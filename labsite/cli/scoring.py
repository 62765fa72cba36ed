"""`lab score`: agents' exact scores."""

import json

from engine.tartarus.agents import read_program
from engine.tartarus.scoring import true_score
from engine.tartarus.settings import WorldSettings
from labsite.cli.terminal import compile_if_needed, read_file


def score_agents(files: list[str], as_json: bool) -> None:
    programs = [read_file(file, read_program) for file in files]
    compile_if_needed(["tartarus"])
    for file, program in zip(files, programs, strict=True):
        score = true_score(program, WorldSettings())
        if as_json:
            fields = {name: getattr(score, name) for name in ("starts", "points", "mean", "histogram")}
            print(json.dumps({"file": file, **fields}))
        else:
            print(f"{file}: {score.mean:.4f} ({score.points:,} points over {score.starts:,} starts)")
