"""Who is in the match: joining, dropping, coming back and leaving."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable, Hashable
from dataclasses import asdict
from typing import Any

from tickwire.model.peer import Peer, plain_text
from tickwire.model.status import Status
from tickwire.server.codes import Codes
from tickwire.server.connection import Connection
from tickwire.server.interest import Interest
from tickwire.server.referee import Referee
from tickwire.server.seat import Seat, new_seat
from tickwire.server.stamps import StampGuard
from tickwire.server.watch import Observer
from tickwire.server.world import World
from tickwire.simulation.rig import PEER_BITS
from tickwire.wire import greetings
from tickwire.wire.greetings import MAX_NAME, MAX_REASON, Goodbye, Hello, Welcome
from tickwire.wire.protocol import GOODBYE_COPIES, VERSION
from tickwire.wire.stream import MAX_BACKLOG

log = logging.getLogger("tickwire.server")

LINGER = 2.0  # seconds for which a goodbye is repeated to a client that keeps sending
SWEEP_EVERY = 0.25  # seconds
MAX_HELLOS = 64  # in a tick, and one for each connection


class Refused(Exception):
    """Raised by an `admit` function to turn a client away."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


Admit = Callable[[Hello], str | None]
"""Checks a hello's credential, and returns the identity that it proves, if any."""


class Roster:
    """The seats and their connections. `hook(name, *arguments)` runs one of the game's hooks."""

    def __init__(
        self,
        world: World,
        referee: Referee,
        interest: Interest,
        hook: Callable[..., None],
        admit: Admit | None,
        observers: list[Observer],
    ) -> None:
        self.connections: dict[Hashable, Connection] = {}
        self.stepping: list[Seat] = []  # the seats, and those that left something behind
        self.outbox: list[tuple[Hashable, bytes]] = []
        self.released: list[Hashable] = []
        self._world = world
        self._referee = referee
        self._interest = interest
        self._hook = hook
        self._admit = admit
        self._observers = observers
        self._secret = world.random.randbytes(16)
        self._by_token: dict[str, Seat] = {}
        self._goodbyes: dict[Hashable, tuple[float, bytes]] = {}
        self._kicked: dict[str, tuple[float, str]] = {}  # by token, in case the goodbye is lost
        self._codes = Codes()
        self._last_peer = 0
        self._greeted: set[Hashable] = set()

    def flush(self) -> list[tuple[Hashable, bytes]]:
        """Empties the outbox, and returns what it held."""
        packets, self.outbox = self.outbox, []
        return packets

    def may_greet(self, key: Hashable) -> bool:
        """Whether to read a hello. Each is costly, and a client repeats its own."""
        return key not in self._greeted and len(self._greeted) < MAX_HELLOS

    def hello(self, key: Hashable, hello: Hello, now: float) -> None:
        """Answers a request to join or to come back."""
        self._greeted.add(key)
        if key in self._goodbyes:
            return self.stray(key, now)
        if key not in self.connections:
            if hello.version == VERSION and hello.fingerprint != self._world._schema.fingerprint:
                packets = greetings.manifest_packets(self._world._schema.manifest)
                self.outbox += [(key, packet) for packet in packets]
                return
            try:
                self._connect(key, hello, now)
            except Refused as refusal:
                log.info("refused %r: %s", plain_text(hello.name, MAX_NAME), refusal)
                return self._say_goodbye(key, refusal.status, str(refusal), now)
        seat = self.connections[key].seat
        welcome = Welcome(
            hello.serial, seat.peer, seat.joined, seat.seed, self._world.tick, asdict(seat.settings)
        )
        self.outbox.append((key, greetings.encode(welcome)))

    def _connect(self, key: Hashable, hello: Hello, now: float) -> None:
        if hello.version != VERSION:
            raise Refused(
                Status.MISMATCH,
                f"the server speaks protocol {VERSION} and this client {hello.version}; "
                "install the same version of Tickwire on both",
            )
        if hello.token in self._kicked:
            raise Refused(Status.KICKED, self._kicked[hello.token][1])
        seat = self._by_token.get(hello.token)
        if seat is None:
            seat = self._seat(hello)
        elif hello.attempt <= seat.attempt:
            raise Refused(Status.CLOSED, "a newer connection has taken this seat")
        else:
            log.info("%r is back", seat.peer)
            if seat.connection is not None:
                self.drop(seat, Status.RECONNECTING, "replaced by a newer connection", now)
            seat.attempt, seat.guard, seat.drawn = hello.attempt, StampGuard(seat.settings), 0.0
        connection = Connection(key, seat, self._world, self._codes, now)
        self.connections[key] = seat.connection = connection
        self._interest.connect(connection, self._world.tick)

    def _seat(self, hello: Hello) -> Seat:
        world = self._world
        self._check_room(hello.spectator)
        identity = None if self._admit is None else self._admit(hello)
        peer = self._new_peer()
        peer.name = plain_text(hello.name, MAX_NAME) or f"player {peer}"
        peer.identity, peer.spectator = identity, hello.spectator
        # A player knows their seed, so it must tell nothing about `world.random`.
        digest = hashlib.sha256(self._secret + str(peer).encode()).digest()
        seed = int.from_bytes(digest[:6], "little")
        seat = new_seat(world, self._referee, peer, seed, hello.token, hello.attempt)
        world._seats[peer] = self._by_token[hello.token] = seat
        self.stepping.append(seat)
        log.info("%r joined", peer)
        for observer in self._observers:
            observer.joined(seat)
        if not peer.spectator:
            self._hook("on_join", peer)
        return seat

    def _check_room(self, spectator: bool) -> None:
        setting = "max_spectators" if spectator else "max_players"
        limit = getattr(self._world._settings, setting)
        if sum(peer.spectator == spectator for peer in self._world.peers) >= limit:
            raise Refused(Status.FULL, f"the server is full ({setting} is {limit}); try later")

    def _new_peer(self) -> Peer:
        """The next number whose low bits, which go into spawn ids, nobody here has."""
        taken = {seat.peer % (1 << PEER_BITS) for seat in self.stepping}
        self._last_peer += 1
        while self._last_peer % (1 << PEER_BITS) in taken:
            self._last_peer += 1
        return Peer(self._last_peer)

    def stray(self, key: Hashable, now: float) -> None:
        """Answers a packet from a client that does not know that its connection has ended."""
        if key not in self._goodbyes:
            return self._say_goodbye(key, Status.RECONNECTING, "the connection had lapsed", now)
        self.outbox.append((key, self._goodbyes[key][1]))

    def drop(self, seat: Seat, status: Status, reason: str, now: float) -> None:
        """Ends a seat's connection, and keeps the seat."""
        connection = seat.connection
        if connection is not None:
            del self.connections[connection.key]
            self._interest.disconnect(connection)
            self._say_goodbye(connection.key, status, reason, now)
            seat.connection, seat.away_since, seat.acked = None, now, -1
            seat.queue.expecting = False

    def _say_goodbye(self, key: Hashable, status: Status, reason: str, now: float) -> None:
        packet = greetings.encode(Goodbye(status, plain_text(reason, MAX_REASON)))
        self._goodbyes[key] = (now + LINGER, packet)
        self.outbox += [(key, packet)] * GOODBYE_COPIES

    def sweep(self, now: float) -> None:
        """Does one tick's share of judging the seats and forgetting what has run out."""
        ticks = max(1, int(SWEEP_EVERY / self._world.dt))
        turn = self._world.tick % ticks
        self._judge(self.stepping[turn::ticks], now)
        if not turn:
            self._forget(now)

    def _judge(self, seats: list[Seat], now: float) -> None:
        settings, leaving = self._world._settings, self._world._leaving
        for seat in seats:
            if seat.gone:
                continue
            if seat.stream.backlog() > MAX_BACKLOG:
                reason = "your connection cannot keep up with the game's events; try a faster one"
                leaving.setdefault(seat.peer, (Status.OVERLOADED, reason))
            elif seat.connection is None:
                if now - seat.away_since >= settings.reconnect_window:
                    leaving.setdefault(seat.peer, (Status.TIMED_OUT, "it did not come back"))
            elif seat.connection.silence(now) > settings.timeout:
                log.info("%r dropped", seat.peer)
                self.drop(seat, Status.RECONNECTING, "the connection timed out", now)
            else:
                seat.peer.rtt = seat.connection.throttle.rtt

    def _forget(self, now: float) -> None:
        for key in [key for key, (until, _) in self._goodbyes.items() if until <= now]:
            del self._goodbyes[key]
            self.released.append(key)
        self._kicked = {token: entry for token, entry in self._kicked.items() if entry[0] > now}
        if len(self.stepping) > len(self._world._seats):
            self.stepping = [seat for seat in self.stepping if seat.states or not seat.gone]

    def end_tick(self, now: float) -> None:
        """Removes the peers who are leaving."""
        self._greeted.clear()
        while self._world._leaving:
            peer, (status, reason) = next(iter(self._world._leaving.items()))
            self._remove(self._world._seats[peer], status, reason, now)
            del self._world._leaving[peer]

    def _remove(self, seat: Seat, status: Status, reason: str, now: float) -> None:
        world = self._world
        log.info("%r left: %s", seat.peer, plain_text(reason, MAX_REASON))
        self.drop(seat, status, reason, now)
        if not seat.peer.spectator:
            self._hook("on_leave", seat.peer)
        del world._seats[seat.peer], self._by_token[seat.token]
        seat.gone = True
        if status is Status.KICKED:
            trying = 2 * world._settings.timeout + world._settings.reconnect_window
            self._kicked[seat.token] = (now + trying, reason)
        entities: Any = list(world._entities.values())
        for entity in entities:
            # What a step spawned has an odd id, and flies on.
            if entity.owner == seat.peer and not entity.id & 1:
                world.despawn(entity.id)
        for observer in self._observers:
            observer.left(seat)
