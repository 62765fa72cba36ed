"""Damage and the map of a trained learner, which its replay fetches apart."""

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render

from engine.inside.damage import DamageRecord
from engine.inside.glance import glance
from engine.inside.mental_models import COLUMNS
from engine.playing.agent import Agent
from engine.studies.output import csv_pieces
from labsite.analysis.pages import results_context
from labsite.analysis.trades import trade_replay
from labsite.experiments.charts import POINT
from labsite.experiments.scope import Scope
from labsite.spreadsheets import download


def analysis_part(request: HttpRequest, agent: Agent, part: str) -> HttpResponseBase:
    if part not in ("analysis", "damage", "models"):
        raise Http404
    damage, models, intact, episodes, cells = glance(agent)
    if part == "damage":
        return download("damage.csv", csv_pieces(DamageRecord._fields, damage), "text/csv")
    if part == "models":
        rows = [[getattr(each, column) for column in COLUMNS] for each in models]
        return download("models.csv", csv_pieces(COLUMNS, rows), "text/csv")
    href = f"?damage={POINT}#replay"
    context = results_context(
        damage, models, agent.anatomy, agent.world, intact, episodes, href, can_trade=True
    )
    return render(request, "metamaze/inside.html", context | {"tried": cells, "cells": len(agent.cells)})


def trade_page(request: HttpRequest, scope: Scope, agent: Agent, title: str) -> HttpResponseBase:
    games, trade = trade_replay(agent, request.GET)
    replay = games and {"games": games, "trade_step": trade["step"]}
    return render(request, "analysis/trade.html", {**trade, "scope": scope, "title": title, "replay": replay})
