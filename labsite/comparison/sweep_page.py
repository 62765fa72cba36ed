"""What the page of a whole sweep shows."""

from typing import Any

from engine.studies.comparing import samples
from engine.studies.configs import declared_settings
from engine.studies.sweep import Sweep
from labsite.comparison.figures import against_setting
from labsite.experiments.scope import Scope


def sweep_context(scope: Scope) -> dict[str, Any]:
    sweep = scope.study
    assert isinstance(sweep, Sweep)
    found = {
        number: samples(study, scope.rows.within(number)) for number, study in sweep.conditions().items()
    }
    titles = {name: field.title or name for name, field in declared_settings(type(sweep.config))}
    lead, *others = (against_setting(sweep, name, titles[name], found) for name in sweep.swept)
    return {
        "lead_chart": lead,
        "charts": others,
        "measure": sweep.studies[0].measure,
        "conditions": [scope.within(number) for number in sweep.conditions()],
    }
