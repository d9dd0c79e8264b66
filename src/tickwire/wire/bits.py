"""Reads and writes bits, least significant first, and the two integer codes built on them.

`natural(k)` is the exponential Golomb code of order k: for u = (value >> k) + 1 of n + 1 bits,
n zeros, a one, the low n bits of u, then the low k bits of the value. `integer(k)` first maps
0, -1, 1, -2, ... to 0, 1, 2, 3, ... Every value stays below 2**62, so C and Python agree.
"""

from __future__ import annotations

from tickwire.wire.errors import Malformed
from tickwire.wire.protocol import CHUNK

MAX_BITS = 61


def bit_length(value: int) -> int:
    """`int.bit_length`, for a C integer."""
    length = 0
    while value >= 256:
        value >>= 8
        length += 8
    while value:
        value >>= 1
        length += 1
    return length


def natural_size(value: int, order: int) -> int:
    """How many bits `natural` takes for this value."""
    return 2 * bit_length((value >> order) + 1) - 1 + order


def unwrap(low: int, bits: int, near: int) -> int:
    """The number closest to `near` whose lowest `bits` bits are `low`."""
    half = 1 << (bits - 1)
    return near + ((low - near + half) & (2 * half - 1)) - half


class Writer:
    """Collects bits."""

    def __init__(self) -> None:
        self._buffer = bytearray(256)
        self._used = 0
        self._pending = 0
        self._count = 0

    def clear(self) -> None:
        """Starts again, keeping the buffer."""
        self._used = self._pending = self._count = 0

    def size(self) -> int:
        """How many bits have been written."""
        return self._used * 8 + self._count

    def bits(self, value: int, count: int) -> None:
        """Writes the lowest `count` bits of a value."""
        if count > CHUNK:
            self.bits(value, CHUNK)
            value >>= CHUNK
            count -= CHUNK
        mask = 1
        self._pending |= (value & ((mask << count) - 1)) << self._count
        self._count += count
        if self._used + 8 > len(self._buffer):
            self._buffer = self._buffer + self._buffer
        while self._count >= 8:
            self._buffer[self._used] = self._pending & 255
            self._used += 1
            self._pending >>= 8
            self._count -= 8

    def flag(self, value: bool) -> bool:
        """Writes one bit, and returns it."""
        self.bits(1 if value else 0, 1)
        return value

    def natural(self, value: int, order: int) -> None:
        """Writes a number from 0 up, in few bits if it is below about 2**order."""
        high = (value >> order) + 1
        extra = bit_length(high) - 1
        if 2 * extra + 1 + order <= CHUNK:
            rest = value - ((high - 1) << order)
            one = 1
            high = (rest << extra | (high - (one << extra))) * 2 + 1
            self.bits(high << extra, 2 * extra + 1 + order)
        else:
            self.bits(0, extra)
            self.bits(high * 2 + 1, extra + 1)
            self.bits(value, order)

    def integer(self, value: int, order: int) -> None:
        """Writes a number of either sign."""
        self.natural(2 * value if value >= 0 else -2 * value - 1, order)

    def sized(self, value: int) -> None:
        """Writes a number of any size below 2**62, after its length in 6 bits."""
        length = bit_length(value)
        self.bits(length, 6)
        self.bits(value, length)

    def append(self, data: bytes, count: int) -> None:
        """Writes the first `count` bits of `data`."""
        whole = count >> 3
        for place in range(0, whole - 3, 4):
            word = data[place + 3]
            self.bits(word << 24 | data[place + 2] << 16 | data[place + 1] << 8 | data[place], 32)
        for place in range(whole & ~3, whole):
            self.bits(data[place], 8)
        if count & 7:
            self.bits(data[count >> 3], count & 7)

    def number(self) -> int:
        """What was written, as a number, if it is no more than `CHUNK` bits."""
        value = self._pending
        for place in range(self._used - 1, -1, -1):
            value = value << 8 | self._buffer[place]
        return value

    def rewind(self, size: int) -> None:
        """Takes back all that was written after the first `size` bits."""
        if size >> 3 < self._used:
            self._used = size >> 3
            self._pending = self._buffer[self._used]
        self._count = size & 7
        self._pending &= (1 << self._count) - 1

    def finish(self) -> bytes:
        """What was written, with the last byte filled up with zeros."""
        self._buffer[self._used] = self._pending
        return bytes(self._buffer[: self._used + (1 if self._count else 0)])


class Reader:
    """Takes bits from a datagram. Past its end, it raises `Malformed`."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._used = 0
        self._pending = 0
        self._count = 0

    def bits(self, count: int) -> int:
        """Reads a number of `count` bits."""
        if count > CHUNK:
            value = self.bits(CHUNK)
            return value | self.bits(count - CHUNK) << CHUNK
        while self._count < count:
            if self._used >= len(self._data):
                raise Malformed("it ends early")
            value = self._data[self._used]
            self._pending |= value << self._count
            self._used += 1
            self._count += 8
        value = self._pending
        self._pending >>= count
        self._count -= count
        return value - (self._pending << count)

    def flag(self) -> bool:
        """Reads one bit."""
        return self.bits(1) == 1

    def natural(self, order: int) -> int:
        """Reads what `Writer.natural` wrote."""
        extra = 0
        high = 1
        while not self.bits(1):
            extra += 1
            if extra + order >= MAX_BITS:
                raise Malformed("a number is too long")
        high = (high << extra) + self.bits(extra) - 1
        return high << order | self.bits(order)

    def integer(self, order: int) -> int:
        """Reads what `Writer.integer` wrote."""
        value = self.natural(order)
        return -(value >> 1) - 1 if value & 1 else value >> 1

    def at_most(self, limit: int, order: int) -> int:
        """Reads a natural number, which must not pass `limit`."""
        value = self.natural(order)
        if value > limit:
            raise Malformed("a count is past its limit")
        return value

    def sized(self) -> int:
        """Reads what `Writer.sized` wrote."""
        length = self.bits(6)
        if length > MAX_BITS + 1:
            raise Malformed("a number is too long")
        return self.bits(length)

    def take(self, count: int) -> bytes:
        """Reads `count` bytes."""
        if count > len(self._data) - self._used:
            raise Malformed("it ends early")
        taken = bytearray(count)
        for place in range(count):
            taken[place] = self.bits(8)
        return bytes(taken)
