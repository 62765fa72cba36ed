"""What the arena found: in each world, the best learner against each of the others."""

import math
from collections.abc import Iterator, Mapping, Sequence

from engine.studies.comparing import Contrast, Difference, Sample, compare
from engine.studies.findings import finding
from engine.words import counted

MOST_IN_HEADLINE = 3  # Worlds. The others are in the remarks.


def findings(worlds: Mapping[str, Sequence[Sample]]) -> tuple[str, list[str]]:
    """The headline and the remarks, from each world's title and results. Worlds never meet in a test."""
    ranked = {
        title: sorted(own, key=lambda each: -each.estimate.mean) for title, own in worlds.items() if own
    }
    contrasts = [Contrast.of(best, other) for best, *others in ranked.values() for other in others]
    differences = iter(compare(contrasts, sum(math.comb(len(own), 2) for own in ranked.values())))
    said = [_sentences(title, own, differences) for title, own in ranked.items()]
    headline = [own.pop(0) for own in said[:MOST_IN_HEADLINE]]
    return " ".join(headline) or "No run has finished yet.", [sentence for own in said for sentence in own]


def _sentences(world: str, ranked: Sequence[Sample], differences: Iterator[Difference]) -> list[str]:
    best, *others = (dict(sample.group.parts)["Learner"] for sample in ranked)
    alone = (
        f"{best} scores {ranked[0].estimate.figure} in {world}, over {counted(len(ranked[0].values), 'run')}."
    )
    return [finding(best, f"{other} in {world}", next(differences)) for other in others] or [alone]
