"""The one sampler: where a track is drawn at a moment.

The result depends on nothing but the track and the moment, so the server, which keeps the same
tracks, gets the very floats that the client drew. Between samples it blends; past the last it
extrapolates and then holds. When a late sample shows the guess wrong, the jump that it causes at
its first use fades out over drawn time.
"""

from __future__ import annotations

from typing import Any

from tickwire.model.layout import Column
from tickwire.model.settings import Settings
from tickwire.view.blend import Mix
from tickwire.wire.track import Sample, Track

SHORTEST_EASE = 0.1  # seconds; in between, an ease lasts a quarter as long as the guess did
LONGEST_EASE = 0.4
TRUSTED_SNAPSHOTS = 3  # a blend across a longer hole is a guess


class Moment:
    """A drawn time in ticks, the newest snapshot then known, and the level at own time."""

    def __init__(self, time: float, newest: int, level: Any) -> None:
        self.time = time
        self.newest = newest
        self.level = level


class Sampler:
    """Samples tracks. `mix`, `stale`, `guessed` and `still` describe the latest result."""

    def __init__(self, settings: Settings) -> None:
        rate = settings.tick_rate
        self._reach = settings.max_extrapolation * rate
        self._shortest = SHORTEST_EASE * rate
        self.longest = LONGEST_EASE * rate
        self._trusted = TRUSTED_SNAPSHOTS * rate / settings.snapshot_rate
        self.mix = Mix()
        self._before = Mix()
        self._after = Mix()
        self.stale = 0.0  # ticks past its last sample, if it was moving
        self.guessed = False
        self.still = False  # whether it stays like this until another sample comes

    def state(self, track: Track, moment: Moment) -> Any:
        """The state as it is drawn, or None if it is not."""
        held = self.sample(track, moment, track.layout.blended)
        if held is None:
            return None
        return self.mix.state(track.layout, held.cells, track.id, track.owner)

    def sample(self, track: Track, moment: Moment, columns: list[Column]) -> Sample | None:
        """Puts the columns in `mix`, and returns the sample that gives the discrete fields."""
        count = track.count(moment.newest)
        place = self._plain(track, count, moment.time, moment.level, columns, self.mix)
        if place < 0:
            return None
        if track.late:
            self._ease(track, moment, columns, place)
        return track.samples[place]

    def ease_length(self, guessed_for: float) -> float:
        """For how many ticks the jump fades that ends a guess of so many."""
        return max(self._shortest, min(self.longest, guessed_for / 4))

    def _ease(self, track: Track, moment: Moment, columns: list[Column], place: int) -> None:
        stale, guessed, still = self.stale, self.guessed, self.still
        for entry in range(len(track.late) - 1, -1, -1):
            tick, first_use, start = track.late[entry]
            age = max(0.0, moment.time - first_use)
            if age >= self.longest:
                break
            length = self.ease_length(first_use - start)
            if age >= length or tick > moment.newest:
                continue
            guessed, still = True, False
            count = track.count(tick)
            old = self._plain(track, count - 1, first_use, moment.level, columns, self._before)
            fresh = self._plain(track, count, first_use, moment.level, columns, self._after)
            if old >= 0 and fresh >= 0 and _unbroken(track, old, max(fresh, place)):
                self._before.subtract(columns, self._after)
                self.mix.add(columns, self._before, self._after, 1 - age / length)
        self.stale, self.guessed, self.still = stale, guessed, still

    def _plain(
        self, track: Track, count: int, time: float, level: Any, columns: list[Column], mix: Mix
    ) -> int:
        """Samples the first `count` samples, without easing. Returns a place in them, or -1."""
        self.stale, self.guessed, self.still = 0.0, False, False
        place = count - 1
        later = None
        while place >= 0:
            sample = track.samples[place]
            if sample.tick <= time:
                break
            later = sample
            place -= 1
        if later is not None and later.since <= time and (later.gone or later.enters):
            if later.gone:
                return -1
            if place < 0 or later.since > sample.tick:
                self.guessed = later.tick - time > self._trusted
                _blend(track, later, later, 0.0, level, columns, mix)
                return place + 1
        if place < 0 or sample.gone:
            return -1
        if later is None or later.gone:
            self._extrapolate(track, place, time, level, columns, mix)
            if later is not None:
                self.stale, self.still = 0.0, False
        elif later.follows(sample):
            start = later.start(sample)
            share = max(0.0, (time - start) / (later.tick - start))
            self.guessed = later.tick - start > self._trusted
            _blend(track, sample, later, share, level, columns, mix)
        else:
            self.guessed = later.tick - sample.tick > self._trusted
            _blend(track, sample, sample, 0.0, level, columns, mix)
        return place

    def _extrapolate(
        self, track: Track, place: int, time: float, level: Any, columns: list[Column], mix: Mix
    ) -> None:
        last = track.samples[place]
        platform = track.layout.platform
        self.guessed = True
        if last.rests:
            self.still = platform < 0 or not last.cells[platform]
        else:
            self.stale = time - last.tick
            prior = track.samples[max(0, place - 1)]
            steady = place > 0 and last.follows(prior)
            # Stepping on or off a platform is a change of frame, not a velocity.
            if steady and (platform < 0 or last.cells[platform] == prior.cells[platform]):
                share = 1 + min(self.stale, self._reach) / (last.tick - last.start(prior))
                _blend(track, prior, last, share, level, columns, mix)
                return
        _blend(track, last, last, 0.0, level, columns, mix)


def _blend(
    track: Track, a: Sample, b: Sample, share: float, level: Any, columns: list[Column], mix: Mix
) -> None:
    mix.between(columns, a.cells, b.cells, share)
    layout = track.layout
    if layout.platform >= 0 and layout.position is not None:
        if a.cells[layout.platform]:
            mix.shift(layout.position, level._offset(a.cells[layout.platform]), 1 - share)
        if b.cells[layout.platform]:
            mix.shift(layout.position, level._offset(b.cells[layout.platform]), share)


def _unbroken(track: Track, first: int, last: int) -> bool:
    for place in range(first, last):
        sample = track.samples[place + 1]
        if not sample.follows(track.samples[place]):
            return False
    return True
