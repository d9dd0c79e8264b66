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
from tickwire.wire.protocol import CHUNK
from tickwire.wire.track import Sample, Track


class Code:
    """One encoding of a sample, for the baseline made of the samples at two ticks."""

    def __init__(self) -> None:
        self.size = 0  # bits
        self.number = 0  # the bits as a number, if they are few
        self.data = b""  # or else as bytes
        self.base = self.prior = -1
        self.following: Code | None = None

    def write(self, writer: Writer, step: int) -> None:
        """Copies the bits, after the step to their slot."""
        if step == 1 and self.size < CHUNK:
            writer.bits(self.number * 2 + 1, self.size + 1)  # that step is the single bit 1
        elif self.size <= CHUNK:
            snapshot.write_slot(writer, step)
            writer.bits(self.number, self.size)
        else:
            snapshot.write_slot(writer, step)
            writer.append(self.data, self.size)


class Scratch:
    """Where records are encoded. A server has one."""

    def __init__(self) -> None:
        self.writer = Writer()
        self.base = Baseline()

    def code(self) -> Code:
        """What the writer holds."""
        code = Code.__new__(Code)
        code.size = self.writer.size()
        code.number = self.writer.number() if code.size <= CHUNK else 0
        code.data = self.writer.finish() if code.size > CHUNK else b""
        return code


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

    def encoded(self, sample: Sample, base: Sample, prior: Sample | None, scratch: Scratch) -> Code:
        """The record for a sample, against a client's last two. It is made once for all."""
        prior_tick = -1 if prior is None or base.enters else prior.tick
        first: Code | None = sample.codes
        code = first
        while code is not None:
            if code.base == base.tick and code.prior == prior_tick:
                return code
            code = code.following
        scratch.writer.clear()
        base.serve_as_baseline(prior, sample.tick, scratch.base)
        snapshot.write_change(scratch.writer, self.layout, sample, base.tick, scratch.base)
        code = sample.codes = scratch.code()
        code.base, code.prior, code.following = base.tick, prior_tick, first
        return code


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
        self.mark = 0  # the last tick at which it was found to be of interest
        self.seen = 0  # and to be in sight
        self.base: Sample | None = None  # the last two samples that the client accepted
        self.prior: Sample | None = None
        self.base_tick = -1
        self.filed = -1  # the tick up to which accepted samples are in the track
        self.code = Code()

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
        if not self.known or self.base is None:
            return False
        return self.base.rests and self.base_tick >= self.source.changed

    def accept(self, sample: Sample) -> None:
        """Makes a sample that the client accepted the baseline."""
        if sample.since == self.since and (sample.enters if self.shown else sample.gone):
            self.known = True
        self.prior, self.base, self.base_tick = self.base, sample, sample.tick

    def prepare(self, tick: int, scratch: Scratch) -> Sample:
        """This tick's sample, with its encoding in `code`."""
        if self.shown and self.known and self.base is not None:
            sample = self.source.sample(tick)
            self.code = self.source.encoded(sample, self.base, self.prior, scratch)
            return sample
        scratch.writer.clear()
        if self.shown:
            sample = track.entering(self.source.sample(tick), self.since)
            snapshot.write_entry(scratch.writer, self, sample, scratch.base)
        else:
            sample = track.leaving(tick, self.since)
            snapshot.write_exit(scratch.writer, sample)
        self.code = scratch.code()
        return sample
