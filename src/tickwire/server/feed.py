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
from tickwire.server.source import Pair, Scratch, Source
from tickwire.server.twin import Sent, Twin
from tickwire.wire import bits, snapshot
from tickwire.wire.bits import Writer

MAX_ENTERING = 512  # introductions under way at once, which bounds the work of a join
OWN_WEIGHT = 50.0
AVATAR_WEIGHT = 1e12
END_BITS = 4  # the flag before the records and the mark after them

_slot = attrgetter("slot")
_priority = attrgetter("priority")


class Feed(Twin):
    """One client's subscriptions."""

    def start(self, connection: Any, peer: int, rate: float, scratch: Scratch) -> None:
        """Finishes construction."""
        self._connection = connection
        self.peer = peer
        self._rate = rate
        self._scratch = scratch
        self.viewer: Entity | None = None  # the latest avatar with a position
        self.limited = False  # whether the last snapshot deferred anything
        self._active: list[Pair] = []  # in order of slot; replaced, never changed
        self._sources: list[Source] = []  # of each active pair
        self._steps: list[int] = []  # from the slot before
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
            self.stirred = True
            pair.wake()

    def close(self) -> None:
        """Unsubscribes from everything."""
        for pair in self.tracks.values():
            pair.source.watchers.pop(self._connection, None)  # type: ignore[attr-defined]

    def write(self, writer: Writer, sent: Sent, room: int, limit: int, keep_from: int) -> None:
        """Writes records in about `room` bits, and never more than `limit`."""
        self.keep_from = keep_from
        if self.stirred or self._woken or self._waiting:
            self._refresh(sent.tick)
        while self._retired and self._retired[0][0] < keep_from:
            self._release(self._retired.popleft()[1], keep_from)
        start = writer.size()
        writer.flag(True)
        if self.steady(self._active):
            self.limited = not self._write_steady(writer, sent, start + room - END_BITS)
        else:
            self.limited = not self._write(writer, sent, self._active, start + room - END_BITS)
        if self.limited:
            chosen = self._choose(sent.tick, room - END_BITS, limit - END_BITS)
            writer.rewind(start)
            writer.flag(_count_owned(chosen) == _count_owned(self._active))
            self._write(writer, sent, chosen, start + limit)
        snapshot.write_slot(writer, 0)

    def _write(self, writer: Writer, sent: Sent, pairs: list[Pair], end: int) -> bool:
        """Writes the pairs' records, and says whether they all came before bit `end`."""
        self.catch_up()
        sent.begin(pairs)
        slot = -1
        for pair in pairs:
            sample = pair.prepare(sent.tick, self._scratch)
            pair.code.write(writer, pair.slot - slot)
            sent.note(sample, pair.code.size)
            if writer.size() > end:
                return False
            slot, pair.sent = pair.slot, True
        return True

    def _write_steady(self, writer: Writer, sent: Sent, end: int) -> bool:
        """The same for the active pairs, reading only what all clients share."""
        sent.begin(self._active)
        bases, priors = self._last.samples, self._before.samples
        for place in range(len(self._sources)):
            source = self._sources[place]
            sample = source.sample(sent.tick)
            code = source.encoded(sample, bases[place], priors[place], self._scratch)
            code.write(writer, self._steps[place])
            sent.note(sample, code.size)
        return writer.size() <= end

    def _refresh(self, tick: int) -> None:
        """Drops the pairs that have no news, and takes in those that have."""
        self.catch_up()
        self.stirred = False
        if self._waiting:
            entering = 0
            for pair in self._active:
                entering += not pair.known
            for _ in range(min(len(self._waiting), MAX_ENTERING - entering)):
                self._woken.append(self._waiting.popleft())
        active = []
        for pair in self._active + self._woken:
            if pair.settled():
                self._rest(pair, tick)
            else:
                active.append(pair)
        if self._woken:
            del self._woken[:]
            active.sort(key=_slot)
        self._active, self._sources, self._steps = active, [], []
        slot = -1
        for pair in active:
            self._sources.append(pair.source)
            self._steps.append(pair.slot - slot)
            slot = pair.slot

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

    def _choose(self, tick: int, room: int, limit: int) -> list[Pair]:
        """The pairs whose turn it is, in order of slot."""
        self.catch_up()
        for pair in self._active:
            pair.priority += self._weight(pair)
        chosen: list[Pair] = []
        used = 0
        for pair in sorted(self._active, key=_priority, reverse=True):
            pair.prepare(tick, self._scratch)
            count = len(chosen) + 1
            # The steps between slots cost the most when they are all equal.
            steps = count * (2 * bits.bit_length(self._slots // count + 1) + 1)
            # The first two may pass the budget, or a large state would never go on a thin link.
            if used + pair.code.size + steps <= (limit if count <= 2 else room):
                chosen.append(pair)
                used, pair.priority = used + pair.code.size, 0.0
            elif count > 2:
                break
        chosen.sort(key=_slot)
        return chosen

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


def _count_owned(pairs: list[Pair]) -> int:
    count = 0
    for pair in pairs:
        count += pair.layout.fine
    return count
