"""An entity's cells over time (`Source`), kept in a ring of integers that all share (`Rows`).

Old cells kept as objects would lie all over memory, and reading and freeing them would cost more
than all the encoding. So each change appends the integer cells that it replaces to the ring, and
a `Sample` is made from those only when one is needed. An entity at rest writes nothing.
"""

from __future__ import annotations

from array import array
from collections import deque
from typing import Any

from tickwire.model.layout import Layout
from tickwire.model.trail import Trail
from tickwire.wire import track
from tickwire.wire.track import Sample

# A row: the tick from which its cells held, the source's `woke` then, and its row before.
FROM = 0
WOKE = 1
EARLIER = 2
CELLS = 3

KEPT = 128  # samples of one source that tracks can share; a power of two


class Rows:
    """A place in the ring only ever grows, and is wrapped by `mask` on use."""

    def __init__(self) -> None:
        self.data = self._array = array("q", bytes(8 * 1024))
        self.mask = len(self._array) - 1
        self.horizon = -1  # the oldest tick for which every source has its cells
        self._start = self._end = 0
        self._marks: deque[tuple[int, int]] = deque()  # a tick, and where its rows end

    def reserve(self, size: int) -> int:
        """The place for a new row."""
        self._end += size
        while self._end - self._start > self.mask:
            self.data = self._array = self._array * 2  # either half serves any old place
            self.mask = len(self._array) - 1
        return self._end - size

    def forget(self, horizon: int, tick: int) -> None:
        """Frees what is needed only for ticks before `horizon`. Call it at the end of `tick`."""
        self.horizon = max(self.horizon, horizon)
        self._marks.append((tick, self._end))
        while self._marks and self._marks[0][0] <= horizon:
            self._start = self._marks.popleft()[1]


class Source:
    """An entity's cells in one layout: everyone's, or its owner's."""

    def __init__(self, layout: Layout, rows: Rows, rest_after: int) -> None:
        self.layout = layout
        self.cells: tuple[Any, ...] = ()
        self.changed = 0
        self.rests_from = 0  # unless it changes again
        self.coded = self.code = -1  # the tick of its newest record, and where `Codes` has that
        self.watchers: dict[Any, Any] = {}  # the pair of each client's stream
        self.asleep = False  # whether some watcher has stopped looking
        self._rows = rows
        self._rest_after = rest_after
        self._woke = 0
        self._row = self._found = self._found_from = -1  # its newest row, and the last one read
        # Exact fields seldom change, and may be any object: (until this tick, cells with them).
        self._held: list[tuple[int, tuple[Any, ...]]] = []
        self._held_from = -1
        self._kept: list[Sample | None] | None = None

    def update(self, cells: tuple[Any, ...], tick: int) -> bool:
        """Takes the cells at a tick, and says whether they are new."""
        old = self.cells
        if old:
            layout = self.layout
            if layout.differs_exactly(cells, old):
                self._hold(tick)
            elif not layout.differs(cells, old, 0, layout.width):
                return False
            self._write_row()
            if tick > self.rests_from:
                self._woke = tick - 1
        self.cells, self.changed, self.rests_from = cells, tick, tick + self._rest_after
        if self.asleep:
            self.asleep = False
            for pair in self.watchers.values():
                pair.wake()
        return True

    def _write_row(self) -> None:
        rows = self._rows
        row = rows.reserve(CELLS + len(self.layout.whole))
        mask = rows.mask
        rows.data[(row + FROM) & mask] = self.changed
        rows.data[(row + WOKE) & mask] = self._woke
        rows.data[(row + EARLIER) & mask] = self._row
        self._row, at = row, row + CELLS
        for place in self.layout.whole:
            rows.data[at & mask] = self.cells[place]
            at += 1

    def _hold(self, tick: int) -> None:
        while self._held and self._held[0][0] <= self._rows.horizon:
            del self._held[0]
        self._held.append((tick, self.cells))
        self._held_from = tick

    def sample(self, tick: int) -> Sample:
        """The entity at a tick of its life, from the horizon on or from its last change on."""
        if tick >= self.changed:
            return track.sampled(tick, self.cells, tick >= self.rests_from, self._woke)
        rows = self._rows
        if tick < rows.horizon:
            raise LookupError(f"tick {tick} is forgotten")
        mask = rows.mask
        row = self._found if tick < self._found_from else self._row
        while rows.data[(row + FROM) & mask] > tick:
            row = rows.data[(row + EARLIER) & mask]
        self._found, self._found_from = row, rows.data[(row + FROM) & mask]
        cells = list(self.cells if tick >= self._held_from else self._held_at(tick))
        at = row + CELLS
        for place in self.layout.whole:
            cells[place] = rows.data[at & mask]
            at += 1
        rests = tick >= self._found_from + self._rest_after
        return track.sampled(tick, tuple(cells), rests, rows.data[(row + WOKE) & mask])

    def _held_at(self, tick: int) -> tuple[Any, ...]:
        place = len(self._held) - 1
        while place and self._held[place - 1][0] > tick:
            place -= 1
        return self._held[place][1]

    def kept(self, tick: int) -> Sample:
        """The same as `sample`, for a track to keep: all that ask get one object."""
        if self._kept is None:
            self._kept = [None] * KEPT
        sample = self._kept[tick & (KEPT - 1)]
        if sample is None or sample.tick != tick:
            sample = self._kept[tick & (KEPT - 1)] = self.sample(tick)
        return sample

    def leave_trail(self, trail: Trail) -> None:
        """Notes what the next change will touch."""
        trail.add(self)
        trail.add_cells(self.cells, self.layout.first_discrete)
