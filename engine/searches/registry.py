"""The searches that a config can name, in the order that pages and tables show them."""

from typing import Any

from engine.plugins import Registry, check_described
from engine.searches.methods import Annealing, Blind, Dice, GeneticProgramming, Reactive
from engine.searches.ppo_methods import Elman, Gru, Lru, Lstm
from engine.searches.search import SearchMethod

_ALL = [GeneticProgramming, Annealing, Elman, Lstm, Gru, Lru, Reactive, Dice, Blind]

SEARCHES = Registry[SearchMethod[Any]]("search", "mnemolab.searches", SearchMethod, _ALL, check_described)
