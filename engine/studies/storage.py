"""The room that results take, for estimates."""

RUN_BYTES = 400  # A run's own row, with its indexes.
ROW_BYTES = 70  # A record of numbers, with its indexes.
ARRAY_BYTES = 250  # The headers of each array in a stored state.


def in_bytes(count: float) -> str:
    """An estimate in words, to two figures: "84 GB"."""
    rounded = float(f"{max(count, 1000):.2g}")
    unit, size = next(pair for pair in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)) if rounded >= pair[1])
    return f"{rounded / size:,g} {unit}"
