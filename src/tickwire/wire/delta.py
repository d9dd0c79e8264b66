"""Writes cells as their difference from cells that the receiver already has.

    for each blended field:
        if it was moving:    each cell's error; for a cell that was still, after 1 bit for "any"
        if not:              changed (1 bit); if so, a vector's order, then each cell's error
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

MAX_AHEAD = 128  # ticks; no guess is made past this, which also rules out overflow
MAX_SNAPS = 1 << 40
USUAL_ORDER = 3
MAX_ORDER = 56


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
        # A hand that turns soon stops: half of its motion is the better guess.
        span = 2 * self.span if column.kind == ANGLE else self.span
        return cell + self.moved(column, place) * self.ahead // span

    def moved(self, column: Column, place: int) -> int:
        """How far one cell moved over the span."""
        cell: int = self.cells[place]
        before: int = self.prior[place]
        return column.wrap(cell - before) if column.kind == ANGLE else cell - before

    def order(self, column: Column) -> int:
        """The order of code for a moving field's errors, or -1 if it was not moving.

        Errors grow with the square of the time ahead, and with the distance that is guessed.
        """
        fastest = 0
        if self.span and column.kind != ROTATION:
            for place in range(column.first, column.first + column.size):
                fastest = max(fastest, abs(self.moved(column, place)))
        if not fastest:
            return -1
        reach = bits.bit_length(fastest * self.ahead // self.span)
        late = bits.bit_length(self.ahead * self.ahead // 5)
        if column.kind == ANGLE:
            return max(0, reach - 1, _order(column) + late - 4)
        return min(MAX_ORDER, max(reach + late - 8, late + column.shift))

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
        order = base.order(column)
        if order >= 0:
            _write_moving(writer, column, cells, base, order)
        elif writer.flag(layout.differs(cells, old, column.first, first)):
            _write_blended(writer, column, cells, base)
    if not writer.flag(layout.differs(cells, old, first, layout.width)):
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
        order = base.order(column)
        if order >= 0:
            _read_moving(reader, column, cells, base, order)
        elif reader.flag():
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


def _write_moving(
    writer: Writer, column: Column, cells: tuple[Any, ...], base: Baseline, order: int
) -> None:
    for place in range(column.first, column.first + column.size):
        error = base.error(column, cells, place)
        if base.moved(column, place) or writer.flag(error != 0):
            writer.integer(error, order)


def _read_moving(
    reader: Reader, column: Column, cells: list[Any], base: Baseline, order: int
) -> None:
    for place in range(column.first, column.first + column.size):
        if base.moved(column, place) or reader.flag():
            cells[place] = _within(column, base.guess(column, place) + reader.integer(order))


def _write_blended(writer: Writer, column: Column, cells: tuple[Any, ...], base: Baseline) -> None:
    if column.size == 1:
        writer.integer(base.error(column, cells, column.first), _order(column))
        return
    largest = 0
    for place in range(column.first, column.first + column.size):
        largest = max(largest, abs(base.error(column, cells, place)))
    order = max(0, min(MAX_ORDER, bits.bit_length(largest) - 1))
    writer.integer(order - _order(column), 1)
    for place in range(column.first, column.first + column.size):
        writer.integer(base.error(column, cells, place), order)


def _read_blended(reader: Reader, column: Column, cells: list[Any], base: Baseline) -> None:
    order = _order(column)
    if column.size > 1:
        order = max(0, min(MAX_ORDER, order + reader.integer(1)))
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
