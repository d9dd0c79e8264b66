"""Every public name, signature, flag and JSON key is a promise, pinned in public_surface.txt.

After adding to the surface, run `python tests/test_public_surface.py` to rewrite that file. A line
that disappears from it breaks somebody's game.
"""

import argparse
import contextlib
import dataclasses
import enum
import inspect
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import tickwire as tw
import tickwire.lab
from tickwire.cli.main import build_parser, main
from tickwire.lab import Match, Recording
from tickwire.model.protocols import Seen

PINNED = Path(__file__).with_name("public_surface.txt")
DUEL = Path(__file__).parents[1] / "examples" / "duel" / "duel.py"
OPERATORS = ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "neg", "bool", "enter", "exit")
# Users get these from the library, and never call their constructors.
HANDED_OUT = {
    *("Client", "Frame", "LevelPart", "NetworkClient", "Peer", "Queries", "Report", "Seen"),
    *("Server", "Shape", "Shot", "Stats", "Status", "Tick", "World"),
}


def is_public(name):
    return not name.startswith("_") or name in [f"__{each}__" for each in OPERATORS]


def signature(function):
    """Without annotations, whose text differs between Python versions."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return str(inspect.Signature(parameters))


def members(cls):
    """The public names that the library gives a class, and not those of `int` or `tuple`."""
    names = set()
    for base in cls.__mro__:
        if base.__module__.startswith("tickwire"):
            names |= {*vars(base), *getattr(base, "__annotations__", ())}
    return set(filter(is_public, names))


def describe_class(name, cls):
    bases = [base.__name__ for base in cls.__mro__[1:]]
    promised = [base for base in bases if base in (*tw.__all__, "int", "str", "tuple")]
    yield f"{name}: class" + "".join(f", {base}" for base in promised)
    if issubclass(cls, enum.Enum):
        yield from (f"{name}.{each.name} = {each.value!r}" for each in cls)
    elif cls.__name__ not in HANDED_OUT:
        yield f"{name}{signature(cls)}"
    for member in sorted(members(cls) - set(getattr(cls, "__members__", ()))):
        value = getattr(cls, member, None)
        is_method = inspect.isroutine(value) and not member.startswith("_")
        yield f"{name}.{member}{signature(value) if is_method else ''}"


def python_names():
    for module in (tw, tickwire.lab):
        for name in sorted(module.__all__):
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value):
                yield from describe_class(path, value)
            else:
                yield path + (signature(value) if inspect.isroutine(value) else "")
    yield from describe_class("Tick.seen", Seen)


def flags():
    parser = build_parser()
    (commands,) = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    for name, command in [("", parser), *sorted(commands.choices.items())]:
        for action in command._actions:
            if action is not commands and action.dest != "help":
                value = "" if action.nargs == 0 else action.metavar or "VALUE"
                value = "|".join(action.choices) if action.choices else value
                default = f"= {action.default}" if action.default and action.nargs != 0 else ""
                words = ["$ tickwire", name, *action.option_strings, value, default]
                yield " ".join(filter(None, words))


def run_json(*arguments):
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        main([*map(str, arguments), "--json"])
    return json.loads(output.getvalue())


def keys(path, value):
    """A line for the keys of each object, with a list's items merged."""
    objects = [each for each in (value if type(value) is list else [value]) if type(each) is dict]
    if objects:
        merged = {key: inner for each in objects for key, inner in each.items()}
        yield from (f"{path}.{key}" for key in sorted(merged))
        for key in sorted(merged):
            yield from keys(f"{path}.{key}", merged[key])


def json_keys(folder):
    recording = folder / "match.twr"
    short = [DUEL, "--link", "lan", "--players", 2, "--seconds"]
    unswept = ["tick_rate=8", "snapshot_rate=8", "interpolation_delay=0.2", "max_rewind=0.4"]
    yield from keys("json lab", run_json("lab", *short, 3, "--record", recording))
    yield from keys("json inspect", run_json("inspect", recording))
    yield from keys("json demo", run_json("demo", "--bots", 1, "--seconds", 1))
    yield from keys("json tune", run_json("tune", *short, 1, *(f"--set={s}" for s in unswept)))
    rows = run_json("lab", *short, 1, "--set", "tick_rate=8", "--compare")
    yield from (f"json compare[{row!r}]" for row in rows)
    yield from keys("json compare[...]", list(rows.values()))
    shot = next(Recording(recording).shots())
    yield from (f"Recording.shots().{field.name}" for field in dataclasses.fields(shot))


def surface(folder):
    return [*python_names(), *flags(), *json_keys(folder)]


def pinned():
    return PINNED.read_text(encoding="utf-8").splitlines()


def test_the_public_surface_is_the_pinned_one(tmp_path):
    assert surface(tmp_path) == pinned()


def test_the_interpreted_build_has_the_same_names():
    script = "import test_public_surface as t; print(*t.python_names(), sep='\\n')"
    path = os.pathsep.join([str(PINNED.parent), *sys.path])
    environment = {**os.environ, "TICKWIRE_PURE": "1", "PYTHONPATH": path}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.splitlines() == list(python_names())


def test_a_new_method_or_a_changed_default_shows(monkeypatch):
    before = set(python_names())
    monkeypatch.setattr(Match, "rewind", lambda self, seconds=1: None, raising=False)
    monkeypatch.setattr(tw.cover_wins, "__defaults__", (0.2,))
    assert set(python_names()) - before == {
        "tickwire.lab.Match.rewind(seconds=1)",
        "tickwire.cover_wins(grace=0.2)",
    }


@pytest.fixture(scope="module")
def handed_out():
    """A live object of each kind that a game is handed, by its public type."""
    found = {}

    class Move(tw.Input):
        pass

    class Player(tw.State):
        def step(self, move, tick):
            found.update({tw.Tick: tick, Seen: tick.seen})

    class Game(tw.Game):
        types = Move, Player

        def on_join(self, world, peer):
            found.update({tw.World: world, tw.Peer: peer})
            found[tw.State] = world.spawn(Player(), owner=peer)

    match = Match(Game())
    client = match.join()
    for _ in range(30):
        match.advance(1 / 60)
        found[tw.Frame] = client.update()
    with tw.host(Game(), port=0) as host, tw.serve(Game(), port=0) as server:
        found.update({tw.Client: client, tw.NetworkClient: host, tw.Server: server, Match: match})
    return {**found, tw.Level: tw.Level(), tw.Mover: tw.Mover(), tw.Ball: tw.Ball((0, 0), 1)}


def test_live_objects_show_only_what_their_public_types_promise(handed_out):
    assert len(handed_out) == 13
    for cls, live in handed_out.items():
        shown = members(type(live)) | set(filter(is_public, getattr(live, "__dict__", ())))
        assert shown == members(cls), cls.__name__


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        PINNED.write_text("\n".join(surface(Path(temporary))) + "\n", encoding="utf-8")
