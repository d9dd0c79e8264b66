"""`--set` and ranged numbers are read as people write them."""

import argparse

import pytest

from tickwire.cli.options import UsageError, ranged, read_game, user_input


def settings(*changes):
    return read_game(argparse.Namespace(game="arena", set=changes))[1]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("max_rewind", "250ms", 0.25),
        ("max_rewind", "0.5s", 0.5),
        ("max_rewind", " 1 ", 1),
        ("max_players", "12", 12),
        ("interpolation_delay", "None", None),
        ("prediction", "off", False),
        ("line_of_sight", "true", True),
        ("rewind", "off", "off"),
    ],
)
def test_a_setting_takes_units_and_words(name, text, value):
    found = getattr(settings(f"{name}={text}"), name)
    assert found == value and type(found) is type(value)


def test_a_lower_tick_rate_lowers_the_snapshot_rate_unless_that_is_set():
    assert settings("tick_rate=20").snapshot_rate == 20
    assert settings("snapshot_rate=10", "tick_rate=20").snapshot_rate == 10
    with pytest.raises(UsageError, match="above tick_rate"):
        settings("snapshot_rate=30", "tick_rate=20")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("max_rewind", "needs NAME=VALUE"),
        ("max_rewnd=1", r"did you mean max_rewind\?"),
        ("zzz=1", "the settings are tick_rate, "),
        ("tick_rate=fast", "tick_rate must be a number from 5 to 256, not 'fast'"),
        ("max_rewind=nan", "max_rewind must be"),
        ("max_players=2.5", "a whole number"),
        ("prediction=maybe", "True or False"),
    ],
)
def test_a_wrong_setting_is_named(change, said):
    with pytest.raises(UsageError, match=said):
        settings(change)


@pytest.mark.parametrize("text", ["0", "11", "nan", "inf", "ten", ""])
def test_a_number_out_of_range_is_refused_with_the_range(text):
    assert ranged(float, 1, 10)("10") == 10
    with pytest.raises(argparse.ArgumentTypeError, match="a number from 1 to 10"):
        ranged(float, 1, 10)(text)


def test_a_system_error_names_its_file_and_no_number():
    with pytest.raises(UsageError, match=r"^a\.html: Permission denied$"), user_input():
        raise PermissionError(13, "Permission denied", "a.html")


def test_a_bug_is_not_taken_for_a_mistake():
    with pytest.raises(KeyError), user_input():
        raise KeyError("oops")
