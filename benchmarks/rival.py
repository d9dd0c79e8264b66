"""Measures a Colyseus server playing Duel, for comparison with Tickwire on the same work.

    python benchmarks/rival.py [--players N] [--rate HZ] [--seconds S] [--in-view N] [--shots N]

The work. Every player sends one input a tick and gets one patch a tick. It walks at 6 m/s, takes a
new random heading every 0.5 to 1.5 s, turns its aim at 1.5 rad/s, and fires at even intervals.
Positions travel in centimetres and the aim in 16 bits. With everyone in view, players start and
respawn as in Duel. With `in_view`, they start evenly over a square of `arena_side`, respawn where
they started, and see 30 m.

The server and the clients in `colyseus/` run as two processes on loopback. Node and the npm
packages are installed on first use, in the user's cache folder.
"""

import argparse
import hashlib
import json
import math
import os
import shutil
import subprocess
import tempfile
import threading
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).with_name("colyseus")
NODE_VERSION = 22
INTEREST_RADIUS = 30.0
MAX_SIDE = 500.0  # metres; 16-bit centimetres reach 327 m each way, which leaves room to roam
WARM_UP = 2.0  # seconds for V8 to compile the hot paths
PATIENCE = 120.0  # seconds beyond the run, after which a process is taken to hang
RATE_TOLERANCE = 0.05

Counters = dict[str, float]


class RivalError(RuntimeError):
    """Colyseus could not be installed or run."""


def measure(
    players: int,
    rate: int,
    seconds: float,
    in_view: int | None = None,
    shots_per_second: float = 0,
) -> dict[str, Any]:
    """Runs one match and returns its figures.

    `cpu_ms_per_tick` is the whole server process's user and system time. `bytes_per_player` is
    per moving player per patch, headers aside. Compare them only if `kept_up`: that is, if ticks,
    inputs run and patches received were all within 5% of `rate`.
    """
    if not (1 <= players <= 5000 and 1 <= rate <= 500 and 0 < seconds <= 30):
        raise ValueError("give 1 to 5,000 players, a rate of 1 to 500 Hz, and up to 30 seconds")
    if not 0 <= shots_per_second <= 8:
        raise ValueError("Duel's cooldown allows 0 to 8 shots a second")
    options = {
        "players": players,
        "rate": rate,
        "shotsPerSecond": shots_per_second,
        "radius": INTEREST_RADIUS,
        "side": None if in_view is None else arena_side(players, in_view),
    }
    node = _find_node()
    with ExitStack() as stack:
        # Node finds the packages in the folder above the scripts.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=_install(node))))
        shutil.copytree(SOURCE, folder, dirs_exist_ok=True)
        server = stack.enter_context(_start(node, folder / "server.js", options, seconds))
        options["port"] = server.read()["port"]
        clients = stack.enter_context(_start(node, folder / "clients.js", options, seconds))
        clients.read()
        time.sleep(WARM_UP)
        server_before, clients_before = server.counters(), clients.counters()
        time.sleep(seconds)
        served = _since(server_before, server.counters())
        received = _since(clients_before, clients.counters())
    versions = {
        "colyseus": json.loads(_manifest())["dependencies"]["@colyseus/core"],
        "node": _version(node),
    }
    return {**summarise(players, rate, served, received), **versions}


def arena_side(players: int, in_view: int) -> float:
    """Metres across the square in which a player sees `in_view` on average, itself included."""

    def seen(side: float) -> float:
        # The chance that two points of a unit square lie within `reach` of each other.
        reach = INTEREST_RADIUS / side
        return 1 + (players - 1) * (math.pi * reach**2 - 8 / 3 * reach**3 + reach**4 / 2)

    if not seen(MAX_SIDE) <= in_view <= seen(INTEREST_RADIUS):
        raise ValueError(
            f"with {players} players, in_view must be from {math.ceil(seen(MAX_SIDE))} "
            f"to {math.floor(seen(INTEREST_RADIUS))}, or None for everyone"
        )
    sides = range(int(INTEREST_RADIUS), int(MAX_SIDE) + 1)
    return float(sides[bisect_left(sides, -float(in_view), key=lambda side: -seen(side))])


def summarise(players: int, rate: int, served: Counters, received: Counters) -> dict[str, Any]:
    """Turns what the server and the clients counted into figures."""
    if not (served["ticks"] and served["inputs"] and received["decodedMoves"]):
        raise RivalError("no ticks, inputs or patches got through; run for longer")
    rates = {
        "ticks_per_second": served["ticks"] / served["seconds"],
        "inputs_per_second": served["inputs"] / served["seconds"] / players,
        "patches_per_second": received["patches"] / received["seconds"] / players,
    }
    return {
        "players": players,
        "rate": rate,
        "cpu_ms_per_tick": (served["user"] + served["system"]) * 1000 / served["ticks"],
        "system_ms_per_tick": served["system"] * 1000 / served["ticks"],
        "bytes_per_player": received["decodedBytes"] / received["decodedMoves"],
        "in_view": received["decodedPlayers"] / received["decoded"],
        **rates,
        "kept_up": all(abs(each / rate - 1) <= RATE_TOLERANCE for each in rates.values()),
        "shots_per_second": served["shots"] / served["seconds"] / players,
        "shots_rewound": served["rewound"] / max(1, served["shots"]),
        "shots_hit": served["hits"] / max(1, served["shots"]),
        "shots_seen_per_second": received["shotsSeen"] / received["seconds"] / players,
    }


def _since(before: Counters, after: Counters) -> Counters:
    return {name: after[name] - before[name] for name in after}


class _Script:
    """A Node process that answers each line of input with its counters."""

    def __init__(self, process: subprocess.Popen[str], name: str) -> None:
        assert process.stdin and process.stdout
        self._input, self._output, self._name = process.stdin, process.stdout, name

    def read(self) -> Counters:
        other = ""
        for line in self._output:
            if line.startswith("report "):
                counters: Counters = json.loads(line.removeprefix("report "))
                return counters
            other = (other + line)[-2000:]
        raise RivalError(f"Colyseus's {self._name} stopped or hung:\n{other}")

    def counters(self) -> Counters:
        with suppress(OSError):  # if it has died, `read` says why
            os.write(self._input.fileno(), b"\n")
        return self.read()


@contextmanager
def _start(node: Path, script: Path, options: dict[str, Any], seconds: float) -> Iterator[_Script]:
    with subprocess.Popen(
        [node, script, json.dumps(options)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env={**os.environ, "NODE_ENV": "production"},
    ) as process:
        watchdog = threading.Timer(seconds + PATIENCE, process.kill)
        watchdog.start()
        try:
            yield _Script(process, script.name)
        finally:
            watchdog.cancel()
            process.kill()


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tickwire"


def _manifest() -> bytes:
    return (SOURCE / "package.json").read_bytes()


def _run(*command: str | Path, **options: Any) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if result.returncode:
        raise RivalError(f"`{' '.join(map(str, command))}` failed:\n{result.stderr[-2000:]}")
    return str(result.stdout)


def _version(node: Path) -> str:
    return _run(node, "--version").strip().removeprefix("v")


def _recent_node(*folders: Path) -> Path | None:
    """Looks in `folders`, or on the PATH."""
    found = shutil.which("node", path=os.pathsep.join(map(str, folders)) or None)
    if found and int(_version(Path(found)).split(".")[0]) >= NODE_VERSION:
        return Path(found)
    return None


def _find_node() -> Path:
    prefix = _cache() / "node"
    node = _recent_node() or _recent_node(prefix / "bin", prefix)
    if node is None and (micromamba := shutil.which("micromamba")):
        _run(
            micromamba, "create", "-y", "-p", prefix, "-c", "conda-forge", f"nodejs>={NODE_VERSION}"
        )
        node = _recent_node(prefix / "bin", prefix)
    if node is None:
        raise RivalError(
            f"Colyseus needs Node {NODE_VERSION} or later. Put it on the PATH, "
            "or install micromamba, with which this script fetches Node itself."
        )
    return node


def _install(node: Path) -> Path:
    """The folder with the pinned packages, which a change of version makes anew."""
    folder = _cache() / f"colyseus-{hashlib.sha256(_manifest()).hexdigest()[:12]}"
    done = folder / "installed"
    if not done.exists():
        path = os.pathsep.join([str(node.parent), os.environ.get("PATH", "")])
        npm = shutil.which("npm", path=path)
        if npm is None:
            raise RivalError(f"found {node} but no npm; install npm and put it on the PATH")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "package.json").write_bytes(_manifest())
        flags = ("--ignore-scripts", "--no-audit", "--no-fund")
        _run(npm, "install", *flags, cwd=folder, env={**os.environ, "PATH": path})
        done.touch()
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a Colyseus server playing Duel.")
    parser.add_argument("--players", type=int, default=100)
    parser.add_argument("--rate", type=int, default=64, help="ticks and patches a second")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--in-view", type=int, help="players that each sees (default: all)")
    parser.add_argument("--shots", type=float, default=0, help="per player per second")
    args = parser.parse_args()
    try:
        figures = measure(args.players, args.rate, args.seconds, args.in_view, args.shots)
    except (RivalError, ValueError) as error:
        raise SystemExit(str(error)) from None
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
