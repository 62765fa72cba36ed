"""Lists, counts and figures as sentences and tables print them."""

from collections.abc import Sequence

MOST_DIGITS = 9
LARGE = 10_000  # From here on, decimals say nothing.


def listing(words: Sequence[str], last: str = "and", most: int = 8) -> str:
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    # Names such as "Mona, plain" need a stronger mark between them.
    between = "; " if any("," in word for word in words) else ", "
    return f"{between if between == '; ' else ' '}{last} ".join(
        filter(None, (between.join(words[:-1]), *words[-1:]))
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def figure(value: float, *apart_from: float, digits: int = 2) -> str:
    """Rounded, but never so far that it reads as another figure, such as a perfect score or a rival's."""
    if abs(value) >= LARGE and all(abs(other - value) >= 1 or other == value for other in apart_from):
        return f"{value:,.0f}"
    if value == round(value, digits):
        return f"{value + 0:.{digits}f}"
    others = [other for other in apart_from if abs(other - value) > 10**-MOST_DIGITS]
    while digits < MOST_DIGITS and round(value, digits) in [round(other, digits) for other in others]:
        digits += 1
    return f"{round(value, digits) + 0:.{digits}f}"


def percent(value: float, *apart_from: float) -> str:
    return figure(value, 0, 100, *apart_from, digits=1)


def signed(value: float, *apart_from: float) -> str:
    alike = (abs(other) for other in apart_from if other * value > 0)
    return f"{'+' if value > 0 else '−' if value < 0 else ''}{figure(abs(value), 0, *alike)}"


def from_to(low: str, high: str) -> str:
    """An interval. Only results with no spread give one of no width."""
    return f"{low} at both ends" if low == high else f"{low} to {high}"


def roughly(count: float) -> str:
    """To three figures at most, with a word for a large number: "580 million"."""
    count = float(f"{count:.3g}")
    for word, size in (("trillion", 1e12), ("billion", 1e9), ("million", 1e6)):
        if count >= size:
            return f"{count / size:,g} {word}"
    return f"{count:,.0f}"


def points(value: float) -> str:
    """A loss or gain in score, with a third decimal where two would say little."""
    return figure(value, digits=3 if 0 < abs(value) < 0.1 else 2).replace("-", "−")
