"""The arithmetic of the Colyseus benchmark. Running it needs Node, and is left to the benchmark."""

import math
import runpy
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

rival = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/rival.py")))

SERVED = {"seconds": 2, "ticks": 128, "inputs": 1280, "user": 0.2, "system": 0.056}
SERVED |= {"shots": 0, "rewound": 0, "hits": 0}
RECEIVED = {"seconds": 2, "patches": 1280, "shotsSeen": 0}
RECEIVED |= {"decoded": 128, "decodedBytes": 7040, "decodedPlayers": 1280, "decodedMoves": 640}


def test_cpu_is_user_and_system_and_bytes_are_per_moving_player():
    figures = rival.summarise(10, 64, SERVED, RECEIVED)
    assert figures["cpu_ms_per_tick"] == pytest.approx(2)
    assert (figures["bytes_per_player"], figures["in_view"], figures["kept_up"]) == (11, 10, True)


@pytest.mark.parametrize("counter", ["ticks", "inputs", "patches"])
def test_a_run_at_half_rate_did_not_keep_up(counter):
    served, received = (
        {name: count / 2 if name == counter else count for name, count in counters.items()}
        for counters in (SERVED, RECEIVED)
    )
    assert not rival.summarise(10, 64, served, received)["kept_up"]


def test_the_arena_is_sized_for_the_number_in_view():
    side, random = rival.arena_side(400, 36), Random(1)
    places = [(random.uniform(0, side), random.uniform(0, side)) for _ in range(400)]
    seen = sum(math.dist(a, b) <= rival.INTEREST_RADIUS for a in places for b in places)
    assert seen / 400 == pytest.approx(36, rel=0.06)


def test_without_node_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(rival.RivalError, match="Node 22 or later"):
        rival.measure(2, 64, 1)
