"""`lab score`: agents' true scores."""

import json
from collections.abc import Mapping
from pathlib import Path

from engine.agents.files import read_agent
from engine.playing.agent import Agent
from engine.playing.scoring import true_score
from engine.text_files import naming, read_file
from engine.worlds.registry import world_of_file
from labsite.cli.terminal import compile_if_needed, typed_settings


def read_agent_file(file: Path | str, settings: Mapping[str, str]) -> Agent:
    return read_file(file, lambda text: read_agent(text, world_of_file(text, settings)))


def score_agents(files: list[str], changes: list[str], as_json: bool) -> None:
    agents = [read_agent_file(file, typed_settings(changes)) for file in files]
    compile_if_needed(["tartarus"])
    for file, agent in zip(files, agents, strict=True):
        with naming(file):
            score = true_score(agent)
        if as_json:
            names = "starts", "points", "mean", "histogram", *(() if score.exact else ["margin"])
            print(json.dumps({"file": file, **{name: getattr(score, name) for name in names}}))
        elif score.exact:
            print(f"{file}: {score.mean:.4f} ({score.points:,} points over {score.starts:,} starts)")
        else:
            print(f"{file}: {score.mean:.4f} ± {score.margin:.4f} (on a sample of {score.starts:,} starts)")
