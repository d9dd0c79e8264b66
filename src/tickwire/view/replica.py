"""Everything that one client has accepted: its tracks, and which doors were open when."""

from __future__ import annotations

from typing import Any

from tickwire.view.queries import Probe
from tickwire.view.sampler import Moment
from tickwire.wire.track import Track


class Replica:
    """A client has one, and the server keeps its twin."""

    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}
        self.hittable: dict[int, Track] = {}
        self._doors: list[tuple[int, int]] = [(-1, 0)]  # (from tick, a bit for each open one)
        self._last_doors: Any = 0

    def add(self, track: Track) -> None:
        """Starts to follow an entity."""
        self.tracks[track.id] = track
        if track.layout.reach:
            self.hittable[track.id] = track

    def remove(self, track: Track) -> None:
        """Forgets an entity that has long been gone."""
        self.tracks.pop(track.id, None)
        self.hittable.pop(track.id, None)

    def in_reach(self, probe: Probe, moment: Moment) -> list[Track]:
        """The hittable tracks, perhaps without some that the probe cannot touch at a moment."""
        return list(self.hittable.values())

    def around(self, track: Track, moment: Moment) -> Track:
        """A track that is drawn as this one is at a moment. A server fills its own on demand."""
        return track

    def note_doors(self, tick: int, doors: Any, keep_from: int) -> None:
        """Records the doors in an accepted snapshot."""
        if doors != self._last_doors:
            self._last_doors = doors
            self._doors.append((tick, doors))
            while len(self._doors) > 1 and self._doors[1][0] < keep_from:
                del self._doors[0]

    def doors(self, newest: int) -> Any:
        """The doors as of a snapshot."""
        for tick, doors in reversed(self._doors):
            if tick <= newest:
                return doors
        return self._doors[0][1]
