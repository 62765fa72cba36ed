"""Reading hidden facts out of memory, be it cells, states or real numbers.

The probe is ridge regression from how two matched games differ in memory to how they differ in a fact. Each
pair is judged by a probe that was fitted without it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FOLDS = 3
PENALTIES = 4.0 ** np.arange(-1, 8)
MOST_LEVELS, MOST_VALUES = 256, 256  # Features: over all cells, and of whole memories; of plain values.
MOST_BANDS, MOST_KINDS = 32, 64  # For one cell with more values than it may have levels; for a fact.


def varying(memory: NDArray[Any]) -> NDArray[np.bool_]:
    """Of (pairs, 2, cells): the cells in which some pair differs by more than rounding."""
    gaps = abs(memory[:, 0] - memory[:, 1]).max(axis=0, initial=0)
    return np.asarray(gaps > 1e-5 * abs(memory).max(axis=(0, 1), initial=0))


def misses(memory: NDArray[Any], facts: NDArray[Any], has_states: bool) -> Floats:
    """(facts, pairs): the probe's squared error. With no probe it is 1 where a pair differs, and else 0."""
    targets = [_gaps(_commonest(fact, MOST_KINDS)) / np.sqrt(2) for fact in np.moveaxis(facts, 2, 0)]
    memory = memory[..., varying(memory)]
    guesses = _held_out(_features(memory, has_states), targets) if memory.size else [0.0] * len(targets)
    return np.array([((each - guess) ** 2).sum(axis=1) for each, guess in zip(targets, guesses, strict=True)])


def _features(memory: NDArray[Any], has_states: bool) -> Floats:
    """Each cell's value and its levels; and the commonest whole memories, for cells that work together."""
    if has_states:
        return _gaps(_commonest(memory[..., 0], MOST_LEVELS))
    cells, values = memory.shape[2], memory[:, 0].astype(np.float64) - memory[:, 1]
    values /= np.sqrt((values**2).mean(axis=0))
    if cells > MOST_VALUES:
        values = values @ np.random.default_rng(0).normal(size=(cells, MOST_VALUES)) / np.sqrt(cells)
    features = [values]
    if (room := MOST_LEVELS // cells) > 1:
        features += [_gaps(_levels(cell, room)) for cell in np.moveaxis(memory, 2, 0)]
    if cells > 1:
        whole = np.ascontiguousarray(memory).view(f"V{cells * memory.itemsize}")[..., 0]
        features.append(_gaps(_commonest(whole, MOST_LEVELS // 2)))
    return np.hstack(features)


def _levels(cell: NDArray[Any], room: int) -> NDArray[np.int64]:
    if len(np.unique(cell)) <= room:
        return _commonest(cell, room)
    bands = min(room, MOST_BANDS)
    return np.digitize(cell, np.unique(np.quantile(cell, np.arange(1, bands) / bands)), right=True)


def _commonest(values: NDArray[Any], most: int) -> NDArray[np.int64]:
    """Values numbered by how common they are. The rarest share the last number."""
    _, places, counts = np.unique(values.ravel(), return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.minimum(ranks[places], most - 1).reshape(values.shape)


def _gaps(levels: NDArray[np.int64]) -> Floats:
    """Of (pairs, 2): 1 at the first game's level, less 1 at the second's."""
    gaps, pairs = np.zeros((len(levels), levels.max() + 1)), np.arange(len(levels))
    gaps[pairs, levels[:, 0]] += 1
    gaps[pairs, levels[:, 1]] -= 1
    return gaps


def _held_out(features: Floats, targets: Sequence[Floats]) -> list[Any]:
    """Each fact has the penalty that generalised cross-validation chooses, within the pairs that it fits."""
    guesses = [np.zeros_like(each) for each in targets]
    folds = [slice(first, None, FOLDS) for first in range(FOLDS)]
    products = [features[fold].T @ features[fold] for fold in folds]
    for held, product in zip(folds, products, strict=True):
        spreads, axes = np.linalg.eigh(sum(products) - product)
        shrinking = 1 / (spreads + PENALTIES[:, None])
        left = np.maximum(len(features) - len(features[held]) - shrinking @ spreads, 1e-9)
        for target, guess in zip(targets, guesses, strict=True):
            fitted = target.copy()
            fitted[held] = 0
            along = axes.T @ (features.T @ fitted)
            errors = (fitted**2).sum() - (2 * shrinking - spreads * shrinking**2) @ (along**2).sum(axis=1)
            best = np.argmin(errors / left**2)
            guess[held] = features[held] @ (axes @ (along * shrinking[best, :, None]))
    return guesses
