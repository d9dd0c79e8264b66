"""Reliable, ordered messages in both directions, riding on packets that are sent anyway.

Each direction is a stream of bytes: messages, each after its length. A packet carries:

    received (20 bits)   how much of the other direction has arrived
    busy (1 bit)         whether anything is unacknowledged; if so:
        offset (20 bits), last (1 bit), length, bytes

A little unacknowledged data is repeated in every packet, so a loss costs it no round trip. A
larger backlog is sent once, and again from the first hole when acks stop advancing.
"""

from __future__ import annotations

from tickwire.model.trail import Trail
from tickwire.wire import bits
from tickwire.wire.bits import Reader, Writer
from tickwire.wire.errors import Malformed
from tickwire.wire.protocol import MAX_MESSAGE_BYTES, MAX_PAYLOAD

OFFSET_BITS = 20
WINDOW = 1 << 16  # bytes in flight
REPEAT = 96  # bytes that are repeated without waiting for a loss
LOSSY_FOR = 2.0  # seconds after a loss in which all that fits is repeated
MAX_HELD = 256  # segments that came early
MAX_BACKLOG = 1 << 20
HEADER_BITS = 2 * OFFSET_BITS + 24


class Segment:
    """A packet's part of the stream, read but not yet applied."""

    def __init__(self) -> None:
        self.received = 0
        self.busy = False
        self.offset = 0
        self.last = False
        self.data = b""


class Stream:
    """One end of the two directions."""

    def __init__(self, start: int = 0) -> None:
        self._unacked = bytearray()
        self._acked = start
        self._cursor = start  # the next byte to send
        self._furthest = start  # the end of what was ever sent
        self._progress = 0.0  # when acks last advanced
        self._lossy_until = 0.0
        self._received = start
        self._partial = bytearray()
        self._held: dict[int, bytes] = {}
        self.drained = True  # whether all that the sender had queued has arrived

    def backlog(self) -> int:
        """How many bytes the other end has yet to acknowledge."""
        return len(self._unacked)

    def push(self, framed: bytes) -> None:
        """Queues a message that `frame` has prepared."""
        self._unacked += framed

    def write(self, writer: Writer, room: int, now: float, patience: float) -> None:
        """Writes at most `room` bytes. Unacknowledged ones are resent after `patience`."""
        writer.bits(self._received, OFFSET_BITS)
        size = len(self._unacked)
        if not writer.flag(size > 0):
            self._progress = now
            return
        if now - self._progress > patience:
            self._cursor, self._progress, self._lossy_until = self._acked, now, now + LOSSY_FOR
        if size <= room and (size <= REPEAT or now < self._lossy_until):
            self._cursor = self._acked
        start = self._cursor - self._acked
        end = max(start, min(size, start + room, WINDOW))
        writer.bits(self._cursor, OFFSET_BITS)
        writer.flag(end == size)
        writer.natural(end - start, 4)
        writer.copy(self._unacked, start, end)
        self._cursor += end - start
        self._furthest = max(self._furthest, self._cursor)

    def read(self, reader: Reader) -> Segment:
        """Reads what `write` wrote, changing nothing."""
        segment = Segment()
        segment.received = bits.unwrap(reader.bits(OFFSET_BITS), OFFSET_BITS, self._acked)
        segment.busy = reader.flag()
        if segment.busy:
            segment.offset = bits.unwrap(reader.bits(OFFSET_BITS), OFFSET_BITS, self._received)
            segment.last = reader.flag()
            segment.data = reader.take(reader.at_most(MAX_PAYLOAD, 4))
        if segment.received > self._furthest:
            raise Malformed("it acknowledges bytes that were never sent")
        return segment

    def apply(self, segment: Segment, now: float, accept: bool) -> None:
        """Takes in a segment. Unless `accept`, its bytes are left for the sender to repeat."""
        if segment.received > self._acked:
            del self._unacked[: segment.received - self._acked]
            self._acked, self._progress = segment.received, now
            self._cursor = max(self._cursor, self._acked)
        end = segment.offset + len(segment.data)
        if segment.busy and accept and self._received < end <= self._received + WINDOW:
            if segment.offset <= self._received:
                self._extend(segment.offset, segment.data)
            elif len(self._held) < MAX_HELD and segment.data:
                self._held[segment.offset] = segment.data
        self.drained = not segment.busy or (segment.last and self._received >= end)

    def _extend(self, offset: int, data: bytes) -> None:
        self._append(offset, data)
        if self._held:
            for held in sorted(self._held):
                if held <= self._received:
                    self._append(held, self._held.pop(held))

    def _append(self, offset: int, data: bytes) -> None:
        fresh = data[self._received - offset :]
        self._partial += fresh
        self._received += len(fresh)

    def leave_trail(self, trail: Trail) -> None:
        """Notes what the next packet will touch."""
        trail.add(self)
        trail.add(self._partial)
        trail.add_holder(self._unacked, len(self._unacked))

    def waiting(self) -> int:
        """How many bytes have arrived that `pop` has not returned."""
        return len(self._partial)

    def pop(self) -> bytes | None:
        """The next whole message, if there is one."""
        have = len(self._partial)
        if not have:
            return None
        start, size = 1, self._partial[0]
        if size == 255:
            if have < 3:
                return None
            start, size = 3, int.from_bytes(self._partial[1:3], "little")
        if have < start + size:
            return None
        message = bytes(self._partial[start : start + size])
        del self._partial[: start + size]
        return message


def frame(message: bytes, what: str) -> bytes:
    """The message after its length: one byte, or 255 and two more."""
    size = len(message)
    if size > MAX_MESSAGE_BYTES:
        raise ValueError(
            f"this {what} takes {size:,} bytes, and the limit is {MAX_MESSAGE_BYTES:,}; split it"
        )
    return (bytes([size]) if size < 255 else b"\xff" + size.to_bytes(2, "little")) + message
