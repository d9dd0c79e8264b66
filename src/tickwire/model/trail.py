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

ROW = 48  # integers: a count, and then that many spans
MAX_ROWS = 1 << 14
MAX_SPAN = 4095  # bytes; a span is its address times 4,096, plus its size
ADDRESS = (1 << 51) - 1
HEADER = 16  # bytes before an object, which the garbage collector touches when it is freed
MAX_ITEMS = 12  # of one tuple or list


class Trail:
    """Call `visit` before a player's work, and then, if `keeps`, `add` what it touched."""

    def __init__(self) -> None:
        self.keeps = False
        self._spans = self._array = array("q", bytes(8 * ROW * 4))
        self._address = self._array.buffer_info()[0]
        self._row = 0  # where the row that is being written starts

    def visit(self, row: int, next: int) -> None:
        """Empties a row for `add`, and fetches what another holds."""
        self.fetch(next, next + 1)
        self.keeps = _memory.hints() and row < MAX_ROWS
        if self.keeps:
            self._row = ROW * row
            while self._row >= len(self._spans):
                self._spans = self._array = self._array * 2
                self._address = self._array.buffer_info()[0]
            self._spans[self._row] = 0

    def fetch(self, row: int, next: int) -> None:
        """Fetches what one row holds, and the next row itself."""
        _memory.fetch(self._address + 8 * ROW * next, 8 * ROW)
        start = ROW * row
        if start < len(self._spans):
            for place in range(start + 1, start + 1 + self._spans[start]):
                _memory.fetch(self._spans[place] >> 12, self._spans[place] & MAX_SPAN)

    def span(self, address: int, size: int) -> None:
        """Notes some bytes."""
        count = self._spans[self._row] + 1
        if count < ROW:
            self._spans[self._row] = count
            self._spans[self._row + count] = (address & ADDRESS) << 12 | min(size, MAX_SPAN)

    def add(self, thing: object) -> None:
        """Notes an object."""
        self.span(_memory.address(thing) - HEADER, HEADER + _memory.size(thing))

    def add_holder(self, thing: Any, size: int) -> None:
        """Notes a list, a dict or a bytearray, and the first bytes of what it holds."""
        self.span(_memory.address(thing), _memory.size(thing))
        self.span(_memory.contents(thing), size)

    def add_cells(self, cells: tuple[Any, ...], count: int) -> None:
        """Notes a tuple, and its first items."""
        self.add(cells)
        for place in range(min(count, MAX_ITEMS)):
            self.span(_memory.address(cells[place]), 32)

    def add_values(self, values: list[Any]) -> None:
        """Notes a record's values, with the parts of its vectors."""
        self.add_holder(values, 8 * len(values))
        for place in range(min(len(values), MAX_ITEMS)):
            value = values[place]
            if isinstance(value, tuple):
                self.add(value)
                for part in range(min(len(value), 4)):
                    self.span(_memory.address(value[part]), 24)
            else:
                self.span(_memory.address(value), 24)
