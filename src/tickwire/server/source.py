"""An entity as a stream of samples (`Source`), and one client's subscription to it (`Pair`).

A pair is active only while its client may lack the current cells, so an entity at rest costs
nothing. Clients whose baselines are the same share one encoding of each sample.
"""

from __future__ import annotations

from typing import Any

from tickwire.model.layout import Layout
from tickwire.wire import snapshot, track
from tickwire.wire.bits import Writer
from tickwire.wire.delta import Baseline
from tickwire.wire.track import Sample, Track


class Code:
    """One encoding of a sample, for the baseline made of the samples at two ticks."""

    def __init__(self, writer: Writer, base: int, prior: int, following: Code | None) -> None:
        self.size = writer.size()
        self.data = writer.finish()
        self.base = base
        self.prior = prior
        self.following = following


class Source:
    """An entity's cells in one layout: everyone's, or its owner's."""

    def __init__(self, layout: Layout, rest_after: int) -> None:
        self.layout = layout
        self.cells: tuple[Any, ...] = ()
        self.changed = 0
        self.watchers: dict[Any, Pair] = {}  # by connection
        self.asleep = False  # whether some watcher has stopped looking
        self._rest_after = rest_after
        self._woke = 0
        self._sample: Sample | None = None

    def update(self, cells: tuple[Any, ...], tick: int) -> bool:
        """Takes the cells at a tick, and says whether they are new."""
        if cells == self.cells:
            return False
        if self.cells and tick - self.changed > self._rest_after:
            self._woke = tick - 1
        self.cells, self.changed, self._sample = cells, tick, None
        if self.asleep:
            self.asleep = False
            for pair in self.watchers.values():
                pair.wake()
        return True

    def sample(self, tick: int) -> Sample:
        """The shared sample for the running tick."""
        if self._sample is None or self._sample.tick != tick:
            rests = tick - self.changed >= self._rest_after
            self._sample = Sample(tick, self.cells, rests, self._woke)
        return self._sample


class Pair(Track):
    """The server's twin of a client's track, and what it still has to send for it."""

    def bind(self, source: Source, entity: Any, woken: list[Pair]) -> None:
        """Finishes construction. `woken` is where it puts itself when it has news."""
        self.source = source
        self.entity = entity
        self._woken = woken
        self.shown = False
        self.since = 0  # when it last came into view, or left it
        self.known = False  # whether the client has acknowledged that
        self.active = False
        self.sent = False  # whether the client may ever have heard of it
        self.priority = 0.0
        self.mark = 0  # the last tick at which it was found to be of interest, or chosen
        self.chosen = False
        self._base = self._prior = -1
        self._rests = False
        self.outgoing: Sample | None = None
        self.code: Code | None = None

    def turn(self, shown: bool, since: int) -> None:
        """Begins or ends a stay in the client's view."""
        self.shown, self.since, self.known = shown, since, False

    def wake(self) -> None:
        """Asks to be sent."""
        if not self.active:
            self.active = True
            self._woken.append(self)

    def settled(self) -> bool:
        """Whether the client is known to have all that there is to say."""
        if not self.shown:
            return self.known or not self.sent
        return self.known and self._rests and self._base >= self.source.changed

    def accept(self, sample: Sample, first_use: float, keep_from: int) -> None:
        """Notes that the client accepted a sample."""
        self.add(sample, first_use, keep_from)
        if sample.enters or sample.gone:
            self._prior = -1
            if sample.since == self.since and sample.enters == self.shown:
                self.known = True
        else:
            self._prior = self._base
        self._base, self._rests = sample.tick, sample.rests

    def prepare(self, tick: int, writer: Writer, base: Baseline) -> Code:
        """Sets `outgoing` and `code` for this tick, using `writer` and `base` as scratch."""
        if self.shown and self.known:
            sample = self.source.sample(tick)
            code: Code | None = sample.codes
            while code is not None and (code.base != self._base or code.prior != self._prior):
                code = code.following
            if code is None:
                writer.clear()
                self.baseline(self._base, tick, base)
                snapshot.write_change(writer, self.layout, sample, self._base, base)
                code = sample.codes = Code(writer, self._base, self._prior, sample.codes)
        else:
            writer.clear()
            if self.shown:
                sample = track.entering(self.source.sample(tick), self.since)
                snapshot.write_entry(writer, self, sample, base)
            else:
                sample = track.leaving(tick, self.since)
                snapshot.write_exit(writer, sample)
            code = Code(writer, -1, -1, None)
        self.outgoing, self.code = sample, code
        return code
