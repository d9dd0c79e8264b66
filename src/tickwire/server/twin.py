"""The server's twin of one client's replica, built from the snapshots that the client acknowledged.

Touching every entity's track at every ack would cost more than all the encoding. So while an
entity is in every snapshot, its samples stay in the log of those, and reach its track only if a
query needs them. And while the snapshots all hold the same moving entities, which is *steady*,
not even their baselines are updated: the last two snapshots are the baselines.
"""

from __future__ import annotations

from typing import Any

from tickwire.server.source import Pair
from tickwire.view.replica import Replica
from tickwire.wire.track import KEEP_BEFORE, NEVER_LATE, Sample, Track

_NOTHING: list[Any] = []


class Sent:
    """One snapshot. It holds only references to shared samples, and its lists never change."""

    def __init__(self, tick: int, time: float, doors: Any) -> None:
        self.tick = tick
        self.time = time
        self.doors = doors
        self.size = 0  # bytes
        self.first_use = 0.0  # known once it is acknowledged
        self.pairs: list[Pair] = _NOTHING  # in order of slot
        self.samples: list[Sample] = _NOTHING  # one for each pair
        self.plain = True  # whether no sample enters, rests or leaves
        self.sizes: list[int] | None = None  # each record's bits, kept only for observers

    def begin(self, pairs: list[Pair]) -> None:
        """Starts, or starts again, to note a sample for each of these pairs."""
        self.pairs, self.samples, self.plain = pairs, [], True
        if self.sizes is not None:
            self.sizes = []

    def note(self, sample: Sample, size: int) -> None:
        """Notes the next pair's record."""
        self.samples.append(sample)
        if sample.enters or sample.rests or sample.gone:
            self.plain = False
        if self.sizes is not None:
            self.sizes.append(size)


class Twin(Replica):
    """Its tracks are `Pair`s."""

    def __init__(self) -> None:
        Replica.__init__(self)
        self.stirred = False  # whether a pair that is being sent may have settled
        self.keep_from = 0  # the oldest tick that a stamp can reach
        self._accepted: list[Sent] = []
        self._last = self._before = Sent(-1, 0.0, 0)
        self._behind = False  # whether the pairs in `_last` have older baselines than it

    def steady(self, pairs: list[Pair]) -> bool:
        """Whether the last two accepted snapshots held just these pairs, all moving."""
        last, before = self._last, self._before
        return pairs is last.pairs and pairs is before.pairs and last.plain and before.plain

    def accept(self, sent: Sent, first_use: float) -> None:
        """Applies a snapshot that the client has acknowledged."""
        sent.first_use = first_use
        if sent.plain and self.steady(sent.pairs):
            self._behind = True
        else:
            self.catch_up()
            self._accept_each(sent)
        self._before, self._last = self._last, sent
        log = self._accepted
        log.append(sent)
        while len(log) > KEEP_BEFORE:
            sent = log[KEEP_BEFORE]
            if sent.tick > self.keep_from:
                break
            del log[0]
        self.note_doors(self._last.tick, self._last.doors, self.keep_from)

    def _accept_each(self, sent: Sent) -> None:
        for place in range(len(sent.pairs)):
            pair, sample = sent.pairs[place], sent.samples[place]
            if sample.enters or sample.gone or pair.base_tick != self._last.tick:
                self.complete(pair)
                pair.add(sample, sent.first_use, self.keep_from)
                pair.filed = sample.tick
            if sample.rests or sample.gone:
                self.stirred = True
            pair.accept(sample)

    def catch_up(self) -> None:
        """Gives each pair the baselines that a steady run has left in the log."""
        if self._behind:
            self._behind = False
            for place in range(len(self._last.pairs)):
                pair = self._last.pairs[place]
                pair.prior, pair.base = self._before.samples[place], self._last.samples[place]
                pair.base_tick = self._last.tick

    def complete(self, track: Track) -> None:
        pair: Pair = track  # type: ignore[assignment]
        self.catch_up()
        if pair.filed >= pair.base_tick:
            return
        oldest = self._accepted[0].tick
        for sample in (pair.prior, pair.base):
            if sample is not None and pair.filed < sample.tick < oldest:
                pair.add(sample, NEVER_LATE, self.keep_from)
        place = 0
        for sent in self._accepted:
            if pair.filed < sent.tick <= pair.base_tick:
                if place >= len(sent.pairs) or sent.pairs[place] is not pair:
                    place = _place(sent.pairs, pair)
                pair.add(sent.samples[place], sent.first_use, self.keep_from)
        pair.filed = pair.base_tick


def _place(pairs: list[Pair], pair: Pair) -> int:
    place = 0
    while pairs[place] is not pair:
        place += 1
    return place
