"""`tick.seen`: a player's screen, rebuilt from a stamp. It samples only what a query needs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tickwire.model.layout import Layout
from tickwire.simulation.rig import Rig
from tickwire.view.queries import Probe, Scene
from tickwire.view.replica import Replica
from tickwire.view.sampler import Moment, Sampler
from tickwire.wire.inputs import Stamp
from tickwire.wire.protocol import FRACTION
from tickwire.wire.track import Track


class Seen(Scene):
    """One step's view. `judge(seen, probe, hits, states)` may amend each query's hits."""

    def __init__(
        self, rig: Rig, state: Any, replica: Replica, sampler: Sampler, stamp: Stamp, judge: Any
    ) -> None:
        self._rig = rig
        self._state = state
        self._replica = replica
        self._sampler = sampler
        self._stamp = stamp
        self._judged_by = judge
        self._me: Any = None
        level = rig.schema.level._at(stamp.own / FRACTION * rig.dt, replica.doors(stamp.newest))
        self._moment = Moment(stamp.drawn / FRACTION, stamp.newest, level)

    @property
    def me(self) -> Any:
        if self._me is None:
            self._me = self._avatar()
        return self._me

    def _avatar(self) -> Any:
        rig = self._rig
        live = rig.states.get(rig.avatar)
        if live is None:
            live = self._state
        # After a snap, or before its first frame, the nearest valid pose stands in.
        for own in (self._stamp.own, (rig.number - 1) * FRACTION):
            drawn = self._own(live._id, own)
            if drawn is not None and drawn._epoch == live._epoch:
                return drawn
        return live._layout.record(live._layout.cells(live), live._id, live._owner)

    def _own(self, id: Any, own: int) -> Any:
        entry = self._rig.blend(id, own, self._sampler.mix)
        if entry is None:
            return None
        return self._sampler.mix.state(entry[0], entry[1], id, self._rig.peer)

    def _predicted(self, track: Track) -> bool:
        return bool(track.owner == self._rig.peer) and track.layout.predicts(track.id)

    def all(self, type: Any, /) -> list[Any]:
        ids = {id for id, each in self._replica.tracks.items() if issubclass(each.layout.cls, type)}
        ids.update(self._rig.pose_at(self._stamp.own))
        return [state for state in map(self._find, sorted(ids)) if isinstance(state, type)]

    def _level(self) -> Any:
        return self._moment.level

    def _find(self, id: Any) -> Any:
        track = self._replica.tracks.get(id)
        if track is not None and not self._predicted(track):
            return self._sampler.state(self._replica.around(track, self._moment), self._moment)
        if id == self._rig.avatar and id in self._rig.states:
            return self.me
        return self._own(id, self._stamp.own)

    def _candidates(self, probe: Probe) -> list[Any]:
        found = []
        sampler, mix = self._sampler, self._sampler.mix
        for track in self._replica.in_reach(probe, self._moment):
            if track.id == self._rig.avatar or self._predicted(track):
                continue
            layout: Layout = track.layout
            at = layout.position
            track = self._replica.around(track, self._moment)
            if at is None or sampler.sample(track, self._moment, layout.located) is None:
                continue
            if probe.may_touch(mix.axis(at, 0), mix.axis(at, 1), mix.axis(at, 2), layout.reach):
                found.append(sampler.state(track, self._moment))
        return found

    def _judge(self, probe: Probe, hits: list[Any], states: list[Any]) -> list[Any]:
        self._rig.queries += 1
        return self._judged_by(self, probe, hits, states)  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True)
class Query:
    """A ray cast or an overlap on `tick.seen`, as the lab and recordings are told of it."""

    seen: Seen
    """Valid only while the step runs."""
    peer: int
    source: int
    """The id of the state whose step asked."""
    number: int
    ordinal: int
    probe: Probe
    hits: list[Any]
    """As the view has them, before any is overruled. A ray cast has exactly one."""
    verdicts: list[str]
    """For each hit: empty if it stands, else "dead", "refused" or "guess"."""
    rewind: float = 0.0
    """Seconds from the judged view to the tick that ran it."""
    claimed: Stamp | None = None
    """The client's stamp, if the server clamped it."""


def query(seen: Seen, probe: Probe, hits: list[Any], verdicts: list[str], **more: Any) -> Query:
    """Describes the query that is running."""
    rig = seen._rig
    return Query(
        seen, rig.peer, seen._state._id, rig.number, rig.queries, probe, hits, verdicts, **more
    )
