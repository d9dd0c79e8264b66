"""What the server keeps beside each live state: its sources, its true history and its place."""

from __future__ import annotations

from typing import Any

from tickwire.model.field import Storage
from tickwire.model.layout import Layout
from tickwire.server.source import Source
from tickwire.simulation.rig import Rig
from tickwire.wire import delta, track
from tickwire.wire.protocol import MAX_STATE_BYTES
from tickwire.wire.track import NEVER_LATE, Sample, Track


class Entity:
    """One state in the world."""

    def __init__(self, state: Storage, public: Layout, rest_after: int) -> None:
        self.state = state
        self.id = state._id
        self.owner = state._owner or 0
        self.shared = Source(public, rest_after)
        self.own = Source(state._layout, rest_after) if self.owner else None
        self.history = Track(public, state._id, state._owner)
        self.rig: Rig | None = None  # set if it is predicted
        self.avatar = False
        self.alive = True
        self.born = 0
        self.located = public.position is not None
        self.x = self.y = self.z = 0.0
        self.dx = self.dy = self.dz = self.speed = 0.0  # its last move
        self.snapped = 0  # the tick of its spawn or its last snap
        self.jumped = False  # whether its last change was a spawn or a snap
        self.cell: Any = None  # in the interest grid
        self.scale = public.scale()

    def gather(self, tick: int, level: Any, dt: float, keep_from: int) -> bool:
        """Rounds the state after a change, and says whether others can tell."""
        state = self.state
        state._queued = False
        if self.own is not None:
            if state._cells is None and self.rig is not None:
                self.rig.record()
            self._update(self.own, self.own.layout.settle(state), tick)
        old = self.shared.cells
        cells = self.shared.layout.cells(state)
        platform = self.shared.layout.platform
        if platform >= 0 and cells[platform] and self.located:
            posed = level._at((tick if self.rig is None else self.rig.number) * dt, 0)
            cells = self._riding(cells, posed._offset(cells[platform]))
        if self.located:
            self._locate()
        changed = self.shared.changed
        if not self._update(self.shared, cells, tick):
            return False
        self.jumped = not old or old[-1] != cells[-1]
        if self.jumped:
            self.snapped = tick
        if not old:
            self.born = tick
            self.history.add(track.entering(self.shared.sample(tick), tick), NEVER_LATE, keep_from)
            return True
        if changed < tick - 1:
            self.history.add(Sample(tick - 1, old, False, 0), NEVER_LATE, keep_from)
        self.history.add(self.shared.sample(tick), NEVER_LATE, keep_from)
        return True

    def _update(self, source: Source, cells: tuple[Any, ...], tick: int) -> bool:
        layout = source.layout
        if not source.cells or (layout.exact and layout.differs_exactly(cells, source.cells)):
            delta.check_size(layout, cells, MAX_STATE_BYTES)
        return source.update(cells, tick)

    def _riding(self, cells: tuple[Any, ...], offset: tuple[float, ...]) -> tuple[Any, ...]:
        """The cells, with the position relative to the platform."""
        column = self.shared.layout.located[0]
        local: list[Any] = []
        column.put(self.state._values[column.index] - offset[: column.size], local)
        return (*cells[: column.first], *local, *cells[column.first + column.size :])

    def _locate(self) -> None:
        column = self.shared.layout.located[0]
        at = self.state._values[column.index]
        x, y = column.bounded(at[0]), column.bounded(at[1])
        z = column.bounded(at[2]) if column.size == 3 else 0.0
        self.speed = self.distance_squared(x, y, z) ** 0.5
        self.dx, self.dy, self.dz = x - self.x, y - self.y, z - self.z
        self.x, self.y, self.z = x, y, z

    def distance_squared(self, x: float, y: float, z: float) -> float:
        """From a point."""
        x, y, z = x - self.x, y - self.y, z - self.z
        return x * x + y * y + z * z

    def end(self, tick: int) -> None:
        """Closes its history."""
        self.history.add(track.leaving(tick, tick), NEVER_LATE, 0)
