"""What the page of a whole sweep shows."""

from typing import Any

from engine.studies.configs import declared_settings
from engine.studies.sweep import Sweep
from engine.studies.sweep_summary import moves
from labsite.comparison.figures import against_setting
from labsite.experiments.scope import Scope


def sweep_context(scope: Scope) -> dict[str, Any]:
    sweep = scope.study
    assert isinstance(sweep, Sweep)
    effects = sweep.effects(scope.rows)
    titles = {name: field.title or name for name, field in declared_settings(type(sweep.config))}
    # A figure is updated in place, so while the sweep runs the order must not change.
    idle = [name for name in sweep.swept if not any(moves(effect, name) for effect in effects)]
    swept = sweep.swept if scope.experiment.is_active else sorted(sweep.swept, key=idle.__contains__)
    lead, *others = (against_setting(sweep, name, titles[name], effects) for name in swept)
    return {
        "lead_chart": lead,
        "charts": others,
        "unit": sweep.studies[0].scale.unit,
        "conditions": [scope.within(number) for number in sweep.conditions()],
    }
