"""Finding programs that act alike.

A program without memory or chance is a table from views to actions. There are only 416 views, so filling
in the table costs a tenth of a game, and most of an evolved population turns out to share a few tables.
"""

from functools import cache

import numpy as np

from engine.compiled import bare_kernel
from engine.gp.evaluator import prepare, run
from engine.gp.instructions import Records
from engine.gp.lanes import Rows, load, make_rows, store
from engine.gp.translation import Translation
from engine.tartarus.agents import SENSORS, first_outputs
from engine.tartarus.views import all_views
from engine.tartarus.world import VIEW_ROWS

WIDTH = 64


def share_policies(translation: Translation, memory_size: int) -> None:
    """Among programs with the same table, make the one with the shortest code the original of the rest."""
    code, listings = translation
    originals = listings["original"]
    is_table = (listings["remembered"] == 0) & (listings["draws"] == 0)
    chosen = np.flatnonzero(is_table & (originals == np.arange(len(listings))))
    chosen = chosen[np.argsort((listings["end"] - listings["start"])[chosen], kind="stable")]
    views = _views_in_lanes()
    batches = len(views) // len(SENSORS)
    rows, tables = (
        make_rows((int(listings["rows"].max()),), WIDTH),
        make_rows((len(chosen) * batches,), WIDTH),
    )
    _tabulate(code, listings[chosen], views, rows, tables, memory_size, *first_outputs(memory_size))
    first_with: dict[bytes, int] = {}
    as_bytes = tables.view(f"V{batches * tables.itemsize}").tolist()
    originals[chosen] = list(map(first_with.setdefault, as_bytes, chosen.tolist()))
    originals[:] = originals[originals]


@cache
def _views_in_lanes() -> Rows:
    views = all_views()
    batches = -(-len(views) // WIDTH)
    lanes = make_rows((batches * len(SENSORS),), WIDTH)
    lanes["lanes"] = np.resize(views, (batches, WIDTH, len(SENSORS))).transpose(0, 2, 1).reshape(-1, WIDTH)
    return lanes


@bare_kernel
def _tabulate(
    code: Records,
    listings: Records,
    views: Rows,
    rows: Rows,
    tables: Rows,
    memory_size: int,
    first_left: int,
    first_right: int,
) -> None:
    prepare(rows, memory_size)
    batches = len(views) // len(SENSORS)
    for index in range(len(listings)):
        listing = listings[index]
        for batch in range(batches):
            for sensor in range(len(SENSORS)):
                store(rows, VIEW_ROWS + sensor, load(views, batch * len(SENSORS) + sensor))
            run(code, listing.start, listing.end, rows, memory_size, 0)
            output = load(rows, listing.output)
            store(tables, index * batches + batch, (output < first_left) + (output < first_right))
