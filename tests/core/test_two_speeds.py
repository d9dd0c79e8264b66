"""Compiled and interpreted kernels give the same datagrams."""

import os
import subprocess
import sys
from pathlib import Path

import tickwire as tw

MATCH = """
import hashlib
import tickwire as tw
from tickwire.arena.rules import Arena
from tickwire.lab import Match
from tickwire.transport.conditioner import Conditioner
from playing import Script, Yard

digest, send = hashlib.sha256(), Conditioner.send
Conditioner.send = lambda self, data, now: (digest.update(data), send(self, data, now))
for game, more in ((Yard(Script()), {"interest_radius": 9}), (Arena(), {})):
    settings = tw.Settings(max_bytes_per_second=3500, **more)
    match = Match(game, seed=SEED, settings=settings)
    for link in ("wifi", "mobile", "rtt=60ms,loss=30%"):
        match.add_bot(link)
    match.advance(3)
    digest.update(repr(match.report()).encode())
crowd = Match(Yard(), seed=SEED, settings=tw.Settings(tick_rate=16, interest_radius=3))
for _ in range(18):  # enough for the compiled server to keep trails
    crowd.add_bot("wifi")
crowd.advance(1.5)
print(tw.COMPILED, digest.hexdigest())
"""


def run(seed, pure):
    environment = {**os.environ, "TICKWIRE_PURE": "1" if pure else os.getenv("TICKWIRE_PURE", "")}
    command = [sys.executable, "-c", f"SEED = {seed}{MATCH}"]
    folder = Path(__file__).parents[1]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_a_seeded_match_gives_identical_datagrams_both_ways():
    usual, interpreted = run(1, pure=False), run(1, pure=True)
    assert (usual[0], interpreted[0]) == (str(tw.COMPILED), "False")
    assert usual[1] == interpreted[1]
    assert usual[1] != run(2, pure=False)[1]
