"""What a match's page plots: each player's figures over time, and drawn and true paths."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from tickwire.lab.match import Match
from tickwire.lab.tally import Tally
from tickwire.model.protocols import Frame
from tickwire.model.records import State
from tickwire.server.watch import Observer

MAX_PLOTTED = 8  # players
MAX_POINTS = 1200  # in a series
SHORTEST_SPAN = 0.25  # seconds that one point sums up
EXCERPT = 4.0  # seconds of a path
OVERHEAD = "headers, events and messages"


@dataclass(slots=True)
class Span:
    """One player's figures over a short time."""

    rtt: float | None = None
    buffer: float | None = None  # the least
    error: float | None = None  # the most
    sent: int = 0  # snapshots
    lost: int = 0


@dataclass(slots=True)
class Excerpt:
    """A few seconds of one avatar's path. Points are (time, snaps so far, *position)."""

    start: float
    trouble: float = 0.0  # seconds of the watcher's empty buffer, and the player's wrong frames
    true: list[tuple[float, ...]] = field(default_factory=list)
    own: list[tuple[float, ...]] = field(default_factory=list)
    seen: list[tuple[float, ...]] = field(default_factory=list)


class Series:
    """All that is plotted for one player."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.spans: dict[int, Span] = {}
        self.avatar: int | None = None
        self.worst = self.excerpt = Excerpt(-math.inf)
        self.drew_at = 0.0


class Timeline(Observer):
    """Watches a match that is to last about this many seconds. Its memory does not grow with that.

    A player's path is watched by the next player.
    """

    def __init__(self, match: Match[Any], seconds: float) -> None:
        self.span = max(SHORTEST_SPAN, seconds / MAX_POINTS)
        self.players: list[Series] = []
        self.bytes: dict[int, Counter[str]] = {}  # to all clients, by span and type
        self._match = match
        self._unacked: dict[Any, list[tuple[int, Span]]] = {}  # by connection
        match._server.observers.append(self)
        match._onlookers.append(self._drew)

    def _index(self) -> int:
        return int(self._match.time / self.span)

    def _span(self, number: int) -> Span | None:
        """The running span of a player, if they are plotted."""
        if number >= MAX_PLOTTED:
            return None
        for wire in self._match._wires[len(self.players) : number + 1]:
            self.players.append(Series(wire.tally))
        return self.players[number].spans.setdefault(self._index(), Span())

    def sent(self, connection: Any, sent: Any, packet: bytes) -> None:
        sizes = self.bytes.setdefault(self._index(), Counter())
        sizes[OVERHEAD] += len(packet)
        for pair in sent.items[::2]:
            sizes[pair.layout.cls.__name__] += pair.code.size / 8
            sizes[OVERHEAD] -= pair.code.size / 8
        if span := self._span(connection.key[0]):
            span.sent += 1
            self._unacked.setdefault(connection, []).append((sent.tick, span))

    def accepted(self, connection: Any, sent: Any, first_use: float) -> None:
        """Acks come in order and are repeated, so a snapshot that they skip was never used."""
        waiting = self._unacked.get(connection, [])
        while waiting and waiting[0][0] <= sent.tick:
            tick, span = waiting.pop(0)
            span.lost += tick < sent.tick

    def ticked(self, changed: list[Any], ended: list[Any], events: list[Any]) -> None:
        now = self._match.time
        for player in self.players:
            if now >= player.excerpt.start + EXCERPT:
                if player.excerpt.trouble >= player.worst.trouble or not player.worst.true:
                    player.worst = player.excerpt
                player.excerpt = Excerpt(now)
            _mark(player.excerpt.true, self._match.world.get(player.avatar, State), now)

    def _drew(self, number: int, frame: Frame[Any], now: float) -> None:
        span = self._span(number)
        if span is None or not frame.time or frame.status.ended:
            return
        player, watched = self.players[number], self.players[number - 1]
        elapsed, player.drew_at = now - (player.drew_at or now), now
        buffer = player.tally.newest / frame.settings.tick_rate - frame.time
        span.rtt = frame.stats.rtt
        span.buffer = buffer if span.buffer is None else min(span.buffer, buffer)
        span.error = max(span.error or 0.0, player.tally.error)
        player.avatar = None if frame.me is None else frame.me.id
        player.excerpt.trouble += elapsed * (player.tally.error > 0)
        _mark(player.excerpt.own, frame.me, now)
        if watched is not player:
            watched.excerpt.trouble += elapsed * (buffer < 0)
            _mark(watched.excerpt.seen, frame.get(watched.avatar, State), now)


def _mark(path: list[tuple[float, ...]], state: Any, now: float) -> None:
    if state is not None and state._layout.position is not None:
        path.append((now, state._epoch, *state.position))
