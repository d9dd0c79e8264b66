"""Writes cells as their difference from cells that the receiver already has.

    for each blended field:  changed (1 bit); if so, an order, then each cell's error
    any other field changed (1 bit); if so,
        for each other field:  changed (1 bit); if so, its difference or its exact value
        for a state:           snapped (1 bit); if so, how often

A blended cell's error is measured from a guess: the baseline, moved on for `ahead` ticks at the
speed that it had over the `span` ticks since the `prior` cells.
"""

from __future__ import annotations

from typing import Any

from tickwire.model.kinds import ANGLE, BOOL, EXACT, ROTATION
from tickwire.model.layout import Column, Layout
from tickwire.wire import bits
from tickwire.wire.bits import Reader, Writer
from tickwire.wire.exact import read_exact, write_exact

MAX_AHEAD = 256  # ticks; no guess is made past this, which also rules out overflow
MAX_SNAPS = 1 << 40
USUAL_ORDER = 3


class Baseline:
    """What a difference is taken from."""

    def __init__(self) -> None:
        self.cells: tuple[Any, ...] = ()
        self.prior: tuple[Any, ...] = ()
        self.span = 0  # 0 if there is no guess
        self.ahead = 0

    def fixed(self, cells: tuple[Any, ...]) -> Baseline:
        """Sets cells to differ from, with no motion."""
        self.cells = cells
        self.span = 0
        return self

    def moving(self, prior: tuple[Any, ...], span: int, ahead: int) -> None:
        """Adds the motion that led to the cells."""
        if ahead <= MAX_AHEAD:
            self.prior, self.span, self.ahead = prior, span, ahead

    def guess(self, column: Column, place: int) -> int:
        """Where one cell is expected to be."""
        cell: int = self.cells[place]
        if not self.span or column.kind == ROTATION:
            return cell
        before: int = self.prior[place]
        moved = cell - before
        if column.kind == ANGLE:
            # A hand that turns soon stops: half of the motion is the better guess.
            return cell + column.wrap(moved) * self.ahead // (2 * self.span)
        return cell + moved * self.ahead // self.span

    def error(self, column: Column, cells: tuple[Any, ...], place: int) -> int:
        """How far one cell is from its guess."""
        cell: int = cells[place]
        cell -= self.guess(column, place)
        return column.wrap(cell) if column.kind == ANGLE else cell


def write_cells(writer: Writer, layout: Layout, cells: tuple[Any, ...], base: Baseline) -> None:
    """Writes a record's cells."""
    old = base.cells
    first = 0
    for column in layout.blended:
        first += column.size
        if writer.flag(_differ(cells, old, column.first, first)):
            _write_blended(writer, column, cells, base)
    if not writer.flag(_differ(cells, old, first, layout.width)):
        return
    for column in layout.discrete:
        value = cells[column.first]
        if writer.flag(value != old[column.first]):
            if column.kind == EXACT:
                write_exact(writer, column.field.cls, value)
            elif column.kind != BOOL:
                writer.integer(value - old[column.first], 2)
    if layout.is_state and writer.flag(cells[-1] != old[-1]):
        writer.integer(cells[-1] - old[-1], 1)


def read_cells(reader: Reader, layout: Layout, base: Baseline) -> tuple[Any, ...]:
    """Reads what `write_cells` wrote, and brings each cell within its field's limits."""
    cells = list(base.cells)
    for column in layout.blended:
        if reader.flag():
            _read_blended(reader, column, cells, base)
    if reader.flag():
        for column in layout.discrete:
            if not reader.flag():
                continue
            if column.kind == EXACT:
                cells[column.first] = read_exact(reader, column.field.cls)
            elif column.kind == BOOL:
                cells[column.first] = 1 - cells[column.first]
            else:
                cells[column.first] = _within(column, reader.integer(2) + cells[column.first])
        if layout.is_state and reader.flag():
            cells[-1] = (cells[-1] + reader.integer(1)) % MAX_SNAPS
    return tuple(cells)


def check_size(layout: Layout, cells: tuple[Any, ...], limit: int) -> int:
    """How many bits a record takes in full. Raises `ValueError` if that is over `limit` bytes."""
    writer = Writer()
    write_cells(writer, layout, cells, Baseline().fixed(layout.zero))
    if writer.size() > 8 * limit:
        raise ValueError(
            f"this {layout.cls.__name__} takes {writer.size() // 8:,} bytes, and the limit is "
            f"{limit}; shorten its text and tuples, or send them in an event"
        )
    return writer.size()


def _differ(cells: tuple[Any, ...], old: tuple[Any, ...], start: int, end: int) -> bool:
    for place in range(start, end):
        if cells[place] != old[place]:
            return True
    return False


def _write_blended(writer: Writer, column: Column, cells: tuple[Any, ...], base: Baseline) -> None:
    if column.size == 1:
        writer.integer(base.error(column, cells, column.first), _order(column))
        return
    largest = 0
    for place in range(column.first, column.first + column.size):
        largest = max(largest, abs(base.error(column, cells, place)))
    order = max(0, bits.bit_length(largest) - 1)
    writer.integer(order - _order(column), 1)
    for place in range(column.first, column.first + column.size):
        writer.integer(base.error(column, cells, place), order)


def _read_blended(reader: Reader, column: Column, cells: list[Any], base: Baseline) -> None:
    order = _order(column)
    if column.size > 1:
        order = max(0, min(60, order + reader.integer(1)))
    for place in range(column.first, column.first + column.size):
        cells[place] = _within(column, base.guess(column, place) + reader.integer(order))


def _order(column: Column) -> int:
    """The code's order for this column, before any adjustment."""
    if column.kind == ANGLE:
        return max(0, bits.bit_length(column.high) - 6)
    return USUAL_ORDER + column.shift


def _within(column: Column, cell: int) -> int:
    if column.kind == ANGLE:
        return column.wrap(cell)
    return max(column.low, min(column.high, cell))
