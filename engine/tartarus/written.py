"""A user's program as they wrote it, with its comments and layout.

It is stored with a final line end, which tells it from the single line that `store_agent` writes.
"""

from engine.gp.language import Program
from engine.gp.text import LINE_END
from engine.tartarus.files import Agent, load_agent, store_agent, write_agent


def store_as_written(agent: Agent, text: str) -> str:
    """`text` is what the agent was read from. A controller's JSON has no comments, and is packed as usual."""
    if not isinstance(agent, Program):
        return store_agent(agent)
    return LINE_END.sub("\n", text.removeprefix("\ufeff")).removesuffix("\n") + "\n"


def as_written(stored: str) -> str:
    """A stored agent's file. One that nobody wrote is laid out by the lab."""
    return stored if stored.endswith("\n") else write_agent(load_agent(stored))
