"""A program or an agent on given boards."""

from engine.agents.outside import as_agent
from engine.playing.rollout import rollout
from engine.playing.scoring import score_starts
from engine.tartarus.world import Boards, Tartarus


def bound(player, world, layouts, seed=0):
    world = Tartarus.of(world)
    return as_agent(player, world), Boards(world, layouts, seed)


def points(player, world, layouts, damage=None, seed=0):
    return score_starts(*bound(player, world, layouts, seed), damage)


def trace(player, world, layouts, damage=None, seed=0, **options):
    return rollout(*bound(player, world, layouts, seed), damage, **options)
