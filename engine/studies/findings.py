"""Verdicts in words. Every sentence that says that results differ, or do not, is made from these."""

from engine.studies.comparing import Difference, Verdict
from engine.words import counted, figure, from_to, signed


def finding(ours: str, theirs: str, difference: Difference) -> str:
    """A whole sentence about two named groups."""
    opening = {
        Verdict.HIGHER: f"{ours} scores higher than {theirs}",
        Verdict.LOWER: f"{ours} scores lower than {theirs}",
        Verdict.SAME: f"{ours} scores the same as {theirs}",
        Verdict.UNCLEAR: f"It is not clear that {ours} differs from {theirs}",
        Verdict.TOO_FEW: f"There are too few {difference.contrast.scale.unit}s to tell {ours} from {theirs}",
    }
    if quantity := difference.contrast.scale.quantity:
        opening |= {
            Verdict.HIGHER: f"The mean {quantity} is higher for {ours} than for {theirs}",
            Verdict.LOWER: f"The mean {quantity} is lower for {ours} than for {theirs}",
            Verdict.SAME: f"The mean {quantity} is the same for {ours} as for {theirs}",
            Verdict.UNCLEAR: f"It is not clear that the mean {quantity} differs between {ours} and {theirs}",
            Verdict.TOO_FEW: f"{opening[Verdict.TOO_FEW]} by the mean {quantity}",
        }
    return f"{opening[difference.verdict]}: {evidence(difference)}."


def relation(difference: Difference) -> str:
    """For the end of a sentence that has given both figures: ours is "clearly lower"."""
    return {
        Verdict.HIGHER: "clearly higher",
        Verdict.LOWER: "clearly lower",
        Verdict.SAME: "the same",
        Verdict.UNCLEAR: "not clearly different",
        Verdict.TOO_FEW: f"on too few {difference.contrast.scale.unit}s to tell ({wanted(difference)})",
    }[difference.verdict]


def evidence(difference: Difference) -> str:
    """Both means, the gap, and how sure it is."""
    contrast = difference.contrast
    ours, theirs = float(contrast.ours.mean()), float(contrast.theirs.mean())
    ends = contrast.scale.least, contrast.scale.top
    shared = f"on the {counted(len(contrast.ours), contrast.scale.unit)} that they share, "
    opening = shared if contrast.is_partial else ""
    if difference.verdict == Verdict.SAME:
        return f"{opening}{figure(ours, *ends)}, from identical results"
    means = f"{opening}{figure(ours, theirs, *ends)} against {figure(theirs, ours, *ends)}"
    gap = f"a difference of {signed(difference.size)}" if difference.size else "a tie on average"
    sureness = (
        f"{confidence(difference)} interval {span(difference)}" if difference.interval else wanted(difference)
    )
    return f"{means}, {gap} ({sureness})"


def confidence(difference: Difference) -> str:
    return f"{figure(100 * (1 - difference.judgement.level), 100, digits=1).removesuffix('.0')}%"


def span(difference: Difference) -> str:
    ends = difference.interval
    return from_to(*(signed(end, *ends) for end in ends)) if ends else ""


def wanted(difference: Difference) -> str:
    """How many more results it takes before the test can find anything."""
    contrast = difference.contrast
    more = difference.needed - min(contrast.sizes)
    return f"it takes at least {counted(more, f'more {contrast.scale.unit}')}, {difference.needed} in all"
