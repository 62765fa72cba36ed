"""Setting the trades of pairs that differ in a fact against those of pairs that agree."""

import numpy as np
from numpy.typing import NDArray

from engine.inside.trading import Floats
from engine.playing.world import Flags

ERRORS = 4  # Standard errors in a margin: enough for some hundreds of tests.


class Contrast:
    """Pairs that differ in a fact against those that agree, within each match. Match -1 is left out."""

    def __init__(self, matches: NDArray[np.int64], differs: Flags) -> None:
        self._matches, self._differs = matches + 1, differs
        self._sizes = np.bincount(self._matches)[self._matches]
        self.leanings = self._centred(differs.astype(np.float64)) * (matches >= 0)
        self.compared = int(min((self.leanings > 0).sum(), (self.leanings < 0).sum()))

    def _centred(self, values: Floats) -> Floats:
        return np.asarray(values - np.bincount(self._matches, values)[self._matches] / self._sizes)

    def means(self, effects: Floats) -> tuple[float, float, float]:
        """Where they differ, where they agree, and the margin of the gap. Both weigh the matches alike."""
        if not self.compared:
            return 0.0, 0.0, 0.0
        weights = self.leanings / self.leanings[self._differs].sum()
        differing, agreeing = (abs(weights[side]) @ effects[side] for side in (self._differs, ~self._differs))
        left = self._centred(effects) - (differing - agreeing) * self.leanings
        variance = ((weights * left) ** 2 * self._sizes / np.maximum(self._sizes - 1, 1)).sum()
        return float(differing), float(agreeing), ERRORS * float(np.sqrt(variance))


def shares_of(effects: Floats, differs: Flags, groups: NDArray[np.int64]) -> Floats:
    """(facts, pairs): what differing in each fact adds to the effect, by least squares within each group."""
    shares = np.zeros(differs.shape)
    for group in np.unique(groups[groups >= 0]):
        own = differs[:, is_in := groups == group].T
        slopes = np.linalg.lstsq(own - own.mean(axis=0), effects[is_in] - effects[is_in].mean())[0]
        shares[:, is_in] = (own * slopes).T
    return shares
