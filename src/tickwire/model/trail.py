"""Remembers what memory each player's work touched, to ask for it early in the next tick.

A crowded server's objects do not stay in the processor's cache from one tick to the next, and to
follow a pointer to one that has left costs as much as a thousand instructions. A loop over players
therefore notes each one's objects in a row of a `Trail`, and fetches the row a little before it
comes to them again. A row that is out of date costs only time. Interpreted, none is kept.
"""

from __future__ import annotations

from array import array
from typing import Any

from tickwire import _memory

ROW = 56  # integers: a count, and then that many spans
ROWS = 1 << 12  # rows wrap round
CROWD = 16  # players; with fewer, no trail is kept
MAX_SPAN = 4095  # bytes; a span is its address times 4,096, plus its size
ADDRESS = (1 << 51) - 1
HEADER = 16  # bytes before an object, which the garbage collector touches when it is freed
MAX_ITEMS = 12  # of one tuple or list


class Trail:
    """Call `fetch` before a player's work, and afterwards `open` their row and `add` to it."""

    def __init__(self) -> None:
        self.keeps = False
        self._address = 0  # of the rows, once there are any
        self._row = 0  # where the row that is being written starts

    def begin(self, players: int) -> None:
        """Starts a loop over so many."""
        self.keeps = _memory.hints() and players >= CROWD
        if self.keeps and not self._address:
            self._spans = spans = array("q", bytes(8 * ROW * ROWS))
            self._address = spans.buffer_info()[0]

    def fetch(self, row: int, later: int) -> None:
        """Fetches what the next player's row holds, and the row of the one after."""
        if self.keeps:
            _memory.fetch(self._address + 8 * ROW * (later & (ROWS - 1)), 8 * ROW)
            start = ROW * (row & (ROWS - 1))
            for place in range(start + 1, start + 1 + self._spans[start]):
                _memory.fetch(self._spans[place] >> 12, self._spans[place] & MAX_SPAN)

    def open(self, row: int) -> bool:
        """Empties a row for what is noted next. If it returns False, note nothing."""
        if self.keeps:
            self._row = ROW * (row & (ROWS - 1))
            self._spans[self._row] = 0
        return self.keeps

    def span(self, address: int, size: int) -> None:
        """Notes some bytes."""
        count = self._spans[self._row] + 1
        if count < ROW:
            self._spans[self._row] = count
            self._spans[self._row + count] = (address & ADDRESS) << 12 | min(size, MAX_SPAN)

    def add(self, thing: object) -> None:
        """Notes an object."""
        self.span(_memory.address(thing) - HEADER, HEADER + _memory.size(thing))

    def span_of(self, thing: object, size: int) -> None:
        """Notes an object's first bytes."""
        self.span(_memory.address(thing), size)

    def add_holder(self, thing: Any, size: int) -> None:
        """Notes a list or a bytearray, and the first bytes of what it holds."""
        self.span(_memory.address(thing), _memory.size(thing))
        self.span(_memory.contents(thing), size)

    def add_cells(self, cells: tuple[Any, ...], count: int) -> None:
        """Notes a tuple, and its first items."""
        self.add(cells)
        for place in range(min(count, MAX_ITEMS)):
            self.span(_memory.item(cells, place), 32)

    def add_values(self, values: list[Any]) -> None:
        """Notes a record's values, with the parts of its vectors."""
        self.add_holder(values, 8 * len(values))
        for place in range(min(len(values), MAX_ITEMS)):
            value = values[place]
            self.add(value)
            for part in range(4):
                if not _memory.item(value, part):
                    break
                self.span(_memory.item(value, part), 24)
