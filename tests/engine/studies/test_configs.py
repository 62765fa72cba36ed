import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.studies.choosing import complete
from engine.studies.configs import (
    declared_settings,
    make_study,
    preset_config,
    read_config,
    with_changes,
    write_config,
)
from engine.studies.presets import PRESETS
from engine.studies.registry import STUDIES
from engine.studies.used import stored_config

NAMES = sorted(
    {name for study in STUDIES.values() for name, _ in declared_settings(complete(study.config_type))}
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(max_size=3), values, max_size=2),
    max_leaves=4,
)


def teller(**changes):
    return make_study(with_changes(preset_config("teller"), changes))


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_toml_and_has_distinct_runs(name):
    study = make_study(preset_config(name))
    read = make_study(read_config(write_config(study)))
    assert stored_config(read) == stored_config(study) and read.runs() == study.runs()
    assert len({run.name for run in study.runs()}) == len(study.runs())


def test_typing_habits_make_no_difference():
    typed = teller(agents=" Memory, REACTIVE,memory ", boxes="", population=" 50 ", allow_blocks="Yes")
    assert typed == teller(agents=["reactive", "memory"], population=50, allow_blocks=True)


def test_a_runs_seed_depends_on_its_identity_alone():
    seeds = {run.key: run.seed for run in teller().runs()}
    assert len(set(seeds.values())) == 40
    assert teller(agents="memory", replicates=3, generations=5).runs()[2].seed == seeds["memory-3"]
    assert teller(seed=2).runs()[0].seed not in seeds.values()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"replicates": 0}, "replicates: should be at least 1, not 0"),
        ({"agents": "memroy"}, "agents: should be 'reactive', .* not 'memroy'"),
        ({"crossover": "nan"}, "crossover: should be a finite number"),
        ({"generation": 3}, "generation: there is no such setting. Did you mean generations"),
        ({"study": "chess"}, "study: name a study"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        teller(**changes)


@given(
    st.sampled_from(list(PRESETS)),
    st.dictionaries(st.sampled_from(NAMES) | st.text(max_size=5), VALUES, max_size=3),
)
def test_any_settings_are_refused_clearly_or_survive_toml(preset, changes):
    try:
        study = make_study(with_changes(preset_config(preset), changes))
    except InputError:
        return
    assert stored_config(make_study(read_config(write_config(study)))) == stored_config(study)


@given(
    st.lists(
        st.sampled_from(["preset", "study", "=", '"teller"', "[", "]", "{", "}", "\n", "1", ".", "seed"])
    )
)
def test_any_text_is_refused_clearly_or_names_a_study(words):
    with contextlib.suppress(InputError):
        assert make_study(read_config(" ".join(words))).runs()


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="nested too deeply"):
        read_config("a = " + "[" * 100_000)
