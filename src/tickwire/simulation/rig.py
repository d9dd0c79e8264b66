"""Steps one peer's predicted states. Client and server run this same code on the same inputs."""

from __future__ import annotations

from random import Random
from typing import Any

from tickwire.model.field import Storage
from tickwire.model.layout import Layout
from tickwire.model.records import Event, State
from tickwire.model.schema import Schema
from tickwire.view.blend import Mix
from tickwire.wire.inputs import Stamp
from tickwire.wire.messages import Notice
from tickwire.wire.protocol import FRACTION

MAX_PER_TICK = 256
"""Spawns, and separately events, from one peer's steps in one tick."""
PEER_BITS = 16

Pose = dict[int, tuple[Layout, tuple[Any, ...]]]


class Rig:
    """A peer's predicted states, and their recent poses: for each id, a layout and cells."""

    def __init__(self, schema: Schema, peer: Any, seed: int, dt: float, memory: int) -> None:
        self.schema = schema
        self.peer = peer
        self.seed = seed
        self.dt = dt
        self.states: dict[int, Storage] = {}
        self.avatar: Any = None  # its id
        self.number = 0  # the last input that was run
        self.stamp = Stamp(0, 0, 0)  # that input's
        self.doors: Any = 0
        self.poses: dict[int, Pose] = {}
        self.notices: list[Notice] = []  # the events of the last input
        self.spawned: list[Storage] = []
        self.despawned: list[Storage] = []
        self.queries = 0
        self.regrouped = True  # set whenever a state comes or goes
        self._memory = memory
        self._order: list[Storage] | None = None
        self._layout = schema.input
        self._tick = Tick(self)

    def add(self, state: Storage) -> None:
        """Starts to step a state."""
        self.states[state._id] = state
        self._order, self.regrouped = None, True

    def remove(self, id: Any) -> None:
        """Stops stepping a state."""
        self.states.pop(id, None)
        self._order, self.regrouped = None, True

    def step(self, cells: tuple[Any, ...], stamp: Stamp) -> None:
        """Runs the next input: the avatar first, then the rest in order of id."""
        self.number += 1
        self.stamp = stamp
        self.queries = 0
        if self.notices or self.spawned or self.despawned:
            self.notices, self.spawned, self.despawned = [], [], []
        input = self._layout.record(cells, 0, None)
        if self._layout.too_long(cells):  # no honest client sends such a vector
            input = self._layout.record(self._layout.cells(input), 0, None)
        if self._order is None:
            ids = sorted([(id != self.avatar, id) for id in self.states])
            self._order = [self.states[id] for _, id in ids]
        for state in self._order:
            layout: Layout = state._layout
            if layout.steps and (self._order is not None or state._id in self.states):
                self._step(state, layout, input)
        self.record()

    def _step(self, state: Any, layout: Layout, input: Any) -> None:
        layout.settle(state)
        self._tick._begin(state)
        try:
            state.step(input, self._tick)
        except Exception as error:
            error.add_note(f"in {type(state).__name__}.step, at tick {self.number}")
            raise
        self._tick._seen = self._tick._random = None

    def record(self) -> None:
        """Rounds the states, and keeps them as the pose after the last input."""
        self.poses[self.number] = self.settled()
        self.poses.pop(self.number - self._memory, None)

    def settled(self) -> Pose:
        """Rounds the states, and returns their pose."""
        pose = {}
        for state in self.states.values():
            layout: Layout = state._layout
            pose[state._id] = (layout, layout.settle(state))
        return pose

    def pose(self, number: int) -> Pose:
        """The pose after an input; an empty one if that is forgotten."""
        return self.poses.get(number) or {}

    def pose_at(self, own: int) -> Pose:
        """The pose towards which own time is heading."""
        return self.pose(-(-own // FRACTION))

    def blend(self, id: Any, own: int, mix: Mix) -> tuple[Layout, tuple[Any, ...]] | None:
        """Puts a state at own time in `mix`, and returns the layout and cells that it nears."""
        entry = self.pose_at(own).get(id)
        if entry is None:
            return None
        layout, cells = entry
        earlier = self.pose_at(own - FRACTION).get(id)
        start = earlier[1] if earlier is not None and earlier[1][-1] == cells[-1] else cells
        mix.between(layout.blended, start, cells, ((own - 1) % FRACTION + 1) / FRACTION)
        return entry

    def look(self, state: Any) -> Any:
        """`tick.seen` for the running input."""
        raise NotImplementedError


class Tick:
    """What a step is handed. The protocol of the same name documents it."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.dt = rig.dt
        self._state: Any = None
        self._seen: Any = None
        self._random: Any = None

    def _begin(self, state: Any) -> None:
        self._state, self._seen, self._random = state, None, None

    @property
    def number(self) -> int:
        return self._rig.number

    @property
    def level(self) -> Any:
        return self._rig.schema.level._at(self._rig.number * self._rig.dt, self._rig.doors)

    @property
    def random(self) -> Any:
        if self._random is None:
            # Each state has its own rolls, so that a mispredicted one does not shift the others'.
            self._random = Random(f"{self._rig.seed} {self.number} {self._state._id}")
        return self._random

    @property
    def seen(self) -> Any:
        if self._seen is None:
            self._seen = self._rig.look(self._state)
        return self._seen

    def emit(self, event: Any, /) -> None:
        rig = self._rig
        layout = rig.schema.public[rig.schema.number(event, Event)]
        _check_count(len(rig.notices), "events")
        ordinal = 0
        for notice in rig.notices:
            ordinal += notice.layout is layout
        cells = layout.cells(event)
        rig.notices.append(Notice(layout, cells, self._state._id, self.number, ordinal))

    def spawn(self, state: Any, /) -> Any:
        rig = self._rig
        layout = rig.schema.fine[rig.schema.number(state, State)]
        _check_count(len(rig.spawned), "spawns")
        # Both sides derive the id, so a confirmation needs no matching. Only these ids are odd.
        place = (self.number << PEER_BITS) + rig.peer % (1 << PEER_BITS)
        adopt(state, (place * MAX_PER_TICK + len(rig.spawned)) * 2 + 1, rig.peer, layout)
        layout.settle(state)
        rig.spawned.append(state)
        rig.add(state)
        return state

    def despawn(self, state: Any = None, /) -> None:
        rig = self._rig
        target = self._state if state is None else state
        found = rig.states.get(target if isinstance(target, int) else target._id)
        if found is not None:
            rig.despawned.append(found)
            rig.remove(found._id)
        elif not isinstance(target, int) and target._owner != rig.peer:
            raise ValueError("a step despawns only its owner's states; emit an event for a hook")


def adopt(state: Any, id: int, owner: Any, layout: Layout) -> None:
    """Gives a new state its id and its owner."""
    if state._id:
        raise ValueError(f"this {type(state).__name__} has been spawned before; make a new one")
    state._id, state._owner, state._layout, state._cells = id, owner, layout, None


def _check_count(count: int, what: str) -> None:
    if count >= MAX_PER_TICK:
        raise ValueError(f"one player's steps make at most {MAX_PER_TICK} {what} in a tick")
