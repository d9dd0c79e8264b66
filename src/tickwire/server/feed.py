"""Which entities go into one client's snapshot.

If all that have news fit, all go. If not, each gains priority until its turn comes: near and fast
ones sooner, and none never.
"""

from __future__ import annotations

import heapq
from collections import deque
from operator import attrgetter
from typing import Any

from tickwire.server.entity import Entity
from tickwire.server.source import Pair
from tickwire.view.replica import Replica
from tickwire.wire import bits, snapshot
from tickwire.wire.bits import Writer
from tickwire.wire.delta import Baseline

MAX_ENTERING = 512  # introductions under way at once, which bounds the work of a join
OWN_WEIGHT = 50.0
AVATAR_WEIGHT = 1e12
END_BITS = 4  # the flag before the records and the mark after them

_slot = attrgetter("slot")
_priority = attrgetter("priority")


class Sent:
    """A snapshot that awaits its ack. It holds only references to shared samples."""

    def __init__(self, tick: int, time: float, doors: Any) -> None:
        self.tick = tick
        self.time = time
        self.doors = doors
        self.size = 0  # bytes
        self.items: list[Any] = []  # a pair, then its sample, for each record


class Feed(Replica):
    """The twin of one client's replica, whose tracks are `Pair`s."""

    def start(self, connection: Any, peer: int, rate: float, scratch: Writer) -> None:
        """Finishes construction."""
        self._connection = connection
        self.peer = peer
        self._rate = rate
        self._scratch = scratch
        self._base = Baseline()
        self.viewer: Entity | None = None  # the latest avatar with a position
        self.limited = False  # whether the last snapshot deferred anything
        self._active: list[Pair] = []  # in order of slot
        self._woken: list[Pair] = []
        self._waiting: deque[Pair] = deque()
        self._retired: deque[tuple[int, Pair]] = deque()
        self._free: list[int] = []
        self._slots = 0

    def show(self, entity: Entity, since: int) -> Pair:
        """Brings an entity into view, unless it is there."""
        pair: Any = self.tracks.get(entity.id)
        if pair is None:
            pair = self._subscribe(entity)
        if not pair.shown:
            pair.turn(True, since)
            pair.source.watchers[self._connection] = pair
            if pair.layout.fine:
                pair.wake()
            elif not pair.active:
                pair.active = True
                self._waiting.append(pair)
        return pair  # type: ignore[no-any-return]

    def _subscribe(self, entity: Entity) -> Pair:
        source = entity.shared
        if entity.own is not None and entity.owner == self.peer:
            source = entity.own
        pair = Pair(source.layout, entity.id, entity.state._owner)
        pair.bind(source, entity, self._woken)
        pair.avatar = entity.avatar and source.layout.fine
        pair.slot = heapq.heappop(self._free) if self._free else self._slots
        self._slots = max(self._slots, pair.slot + 1)
        self.add(pair)
        return pair

    def hide(self, pair: Pair, tick: int) -> None:
        """Takes an entity out of view, if it is there."""
        if pair.shown:
            pair.turn(False, tick)
            del pair.source.watchers[self._connection]
            pair.wake()

    def close(self) -> None:
        """Unsubscribes from everything."""
        for pair in self.tracks.values():
            pair.source.watchers.pop(self._connection, None)  # type: ignore[attr-defined]

    def write(self, writer: Writer, sent: Sent, room: int, limit: int, keep_from: int) -> None:
        """Writes records in about `room` bits, and never more than `limit`."""
        self._refresh(sent.tick, keep_from)
        self.limited = not self._all_fit(sent.tick, room - END_BITS)
        complete = not self.limited or self._choose(sent.tick, room - END_BITS, limit - END_BITS)
        writer.flag(complete)
        slot = -1
        for pair in self._active:
            code = pair.code
            if code is not None and (pair.chosen or not self.limited):
                snapshot.write_slot(writer, pair.slot - slot)
                writer.append(code.data, code.size)
                slot = pair.slot
                pair.sent, pair.priority = True, 0.0
                sent.items.append(pair)
                sent.items.append(pair.outgoing)
        snapshot.write_slot(writer, 0)

    def _refresh(self, tick: int, keep_from: int) -> None:
        """Drops the pairs that have no news, and takes in those that have."""
        active = self._active
        kept = entering = 0
        for pair in active:
            if pair.settled():
                self._rest(pair, tick)
            else:
                active[kept] = pair
                kept += 1
                entering += not pair.known
        if kept < len(active):
            del active[kept:]
        while self._waiting and entering < MAX_ENTERING:
            self._woken.append(self._waiting.popleft())
            entering += 1
        if self._woken:
            for pair in self._woken:
                if pair.settled():
                    self._rest(pair, tick)
                else:
                    active.append(pair)
            del self._woken[:]
            active.sort(key=_slot)
        while self._retired and self._retired[0][0] < keep_from:
            self._release(self._retired.popleft()[1], keep_from)

    def _rest(self, pair: Pair, tick: int) -> None:
        pair.active = False
        if pair.shown:
            pair.source.asleep = True
        else:
            self._retired.append((tick, pair))

    def _release(self, pair: Pair, keep_from: int) -> None:
        """Frees the slot of an entity that no stamp can reach any more."""
        if not (pair.shown or pair.active) and pair.since < keep_from and pair.slot >= 0:
            self.remove(pair)
            heapq.heappush(self._free, pair.slot)
            pair.slot = -1

    def _all_fit(self, tick: int, room: int) -> bool:
        slot = -1
        for pair in self._active:
            room -= pair.prepare(tick, self._scratch, self._base).size
            room -= snapshot.slot_size(pair.slot - slot)
            if room < 0:
                return False
            slot = pair.slot
        return True

    def _choose(self, tick: int, room: int, limit: int) -> bool:
        """Marks the pairs to send, and says whether all owned ones are among them."""
        owned = 0
        for pair in self._active:
            pair.priority += self._weight(pair)
            pair.chosen = False
            owned += pair.layout.fine
        used = count = 0
        for pair in sorted(self._active, key=_priority, reverse=True):
            size = pair.prepare(tick, self._scratch, self._base).size
            # The steps between slots cost the most when they are all equal.
            steps = (count + 1) * (2 * bits.bit_length(self._slots // (count + 1) + 1) + 1)
            # The first two may pass the budget, or a large state would never go on a thin link.
            if used + size + steps <= (limit if count < 2 else room):
                pair.chosen = True
                used, count, owned = used + size, count + 1, owned - pair.layout.fine
            elif count >= 2:
                break
        return owned == 0

    def _weight(self, pair: Pair) -> float:
        if pair.layout.fine:
            return AVATAR_WEIGHT if pair.avatar else OWN_WEIGHT
        entity: Entity = pair.entity
        if not pair.shown or not entity.located:
            return 4.0
        weight = 1 + min(4.0, entity.speed * self._rate / entity.scale)
        if self.viewer is not None:
            distance = entity.distance_squared(self.viewer.x, self.viewer.y, self.viewer.z) ** 0.5
            weight /= 1 + min(8.0, distance / (4 * entity.scale))
        return weight

    def accept(self, sent: Sent, first_use: float, keep_from: int) -> None:
        """Applies a snapshot that the client has acknowledged, as the client did."""
        for place in range(0, len(sent.items), 2):
            pair: Pair = sent.items[place]
            pair.accept(sent.items[place + 1], first_use, keep_from)
        self.note_doors(sent.tick, sent.doors, keep_from)
