import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import ConfigError
from engine.studies.configs import make_study, preset_config, read_config, with_changes


def study(preset, name, typed):
    return make_study(with_changes(preset_config(preset), {name: typed}))


@pytest.mark.parametrize(
    ("preset", "name", "typed", "number", "listed"),
    [
        ("portegys", "lstm.epochs", "2,500", "2500", "2, 500"),
        ("teller", "boards", " 1,500 ", "1500", "1, 500"),
        ("teller", "steps", "1,500", "1500", "1, 500"),
        ("teller", "function_bias", "0,1", "0.1", "0, 1"),
        ("teller", "seed", "1,234,567", "1234567", "1, 234, 567"),
    ],
)
def test_where_both_readings_are_legal_both_spellings_are_shown_and_work(preset, name, typed, number, listed):
    with pytest.raises(ConfigError, match=f'write {number} for the number, or "{listed}" for the list'):
        study(preset, name, typed)
    assert str(study(preset, name, number).config.value_of(name)) == number
    assert len(study(preset, name, listed).conditions()) == listed.count(",") + 1


@pytest.mark.parametrize(
    ("name", "typed", "spelling"),
    [
        ("population", "1,500", "write 1500 without"),
        ("generations", "1,000", "write 1000 without"),
        ("mutation", "0,05", "write 0.05 without"),
        ("mutation", "0,2", "write 0.2 without"),
        ("mutation", "0,1", "write 0.1 for the number"),
        ("boards", "40, 1,500", "write 1500 for the number"),
    ],
)
def test_a_comma_never_makes_a_number(name, typed, spelling):
    with pytest.raises(ConfigError, match=spelling):
        study("teller", name, typed)


@pytest.mark.parametrize(
    ("preset", "name", "typed"),
    [
        ("teller", "population", "200,800"),
        ("portegys", "elman.epochs", "200,800"),
        ("teller", "memory_size", "5,20"),
        ("teller", "mutation", "0.1,0.2"),
        ("teller", "mutation", "0,0.1"),
        ("teller", "generations", "0,500"),
        ("teller", "boards", [1, 500]),
    ],
)
def test_what_can_only_be_a_list_is_one(preset, name, typed):
    assert len(study(preset, name, typed).conditions()) == 2


def test_settings_that_hold_several_values_follow_the_same_rule():
    assert study("portegys", "rooms", "5,20").config.rooms == (5, 20)
    with pytest.raises(ConfigError, match="rooms: a comma makes a list"):
        study("portegys", "rooms", "5,010")


def test_toml_text_is_doubted_and_a_toml_list_is_not():
    with pytest.raises(ConfigError, match="one number or a list"):
        make_study(read_config('preset = "teller"\nboards = "1,500"'))
    assert make_study(read_config('preset = "teller"\nboards = [1,500]')).values("boards") == [1, 500]


@given(st.integers(1000, 10_000))
def test_no_number_written_with_a_comma_becomes_a_sweep(number):
    with pytest.raises(ConfigError, match=f"write {number} "):
        study("teller", "generations", f"{number:,}")
