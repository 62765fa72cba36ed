"""The paper's five equations. The greatest motive and the greatest enablement are both 1."""

from engine.kernels.compiling import bare_helper


@bare_helper
def enablement(fired: float, failed: float, initial: float, initial_weight: float) -> float:
    """Equation 1: the motive of its firings over that of its opportunities, starting from a guess."""
    return (fired + initial * initial_weight) / (fired + failed + initial_weight)


@bare_helper
def down_motive(motive: float, own: float, of_parents: float) -> float:
    """Equation 2: what goes to its expected event, from its enablement and its eligible parents' total."""
    return motive * own / (own + of_parents)


@bare_helper
def up_motive(motive: float, down: float, of_parent: float, of_parents: float) -> float:
    """Equation 3: one eligible parent's share of the rest."""
    return (motive - down) * of_parent / of_parents


@bare_helper
def creation_chance(of_cause: float, of_effect: float) -> float:
    """Equation 4."""
    return of_cause * of_effect


@bare_helper
def event_chance(motive: float, enabled: float, motive_damper: float, enablement_damper: float) -> float:
    """Equation 5."""
    return float(motive**motive_damper * enabled**enablement_damper)
