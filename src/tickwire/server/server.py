"""The server's core. It takes the time and packets, and returns packets.

A tick runs steps, `on_message`, `on_event`, `on_tick`, and then snapshots.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from random import Random
from typing import Any

from tickwire import _memory
from tickwire.model.game import Game
from tickwire.model.schema import Schema
from tickwire.model.settings import Settings
from tickwire.model.status import Status
from tickwire.model.trail import Trail
from tickwire.server.interest import Interest
from tickwire.server.referee import Referee, overrides
from tickwire.server.roster import Admit, Roster
from tickwire.server.seat import Seat
from tickwire.server.sight import Sight
from tickwire.server.watch import Observer
from tickwire.server.world import World
from tickwire.wire import greetings, messages
from tickwire.wire.bits import Writer
from tickwire.wire.errors import Malformed
from tickwire.wire.greetings import Goodbye, Hello
from tickwire.wire.messages import TIMED
from tickwire.wire.protocol import GOODBYE, HELLO, INPUTS, MAX_CLIENT_MESSAGE_BYTES, MAX_PAYLOAD

MAX_BEHIND = 0.25  # seconds; the server lets go of more than this, and counts the ticks
TICKS_PER_CALL = 4  # so that packets flow between them when it is behind
WIND_DOWN = 1.0  # seconds, at most
BATCH = 128  # packets that are sent at once, while they are still in the cache

Send = Callable[[list[tuple[Any, bytes]], float], None]


class Server:
    """One match. A key is the transport's name for one connection, and is never reused."""

    def __init__(
        self,
        game: Game[Any],
        now: float,
        *,
        settings: Settings | None = None,
        seed: int | None = None,
        admit: Admit | None = None,
        observers: Iterable[Observer] = (),
        first_tick: int = 0,
    ) -> None:
        self.game = game
        self.schema = Schema(game)
        self.settings = game.settings if settings is None else settings
        if not isinstance(self.settings, Settings):
            raise TypeError(f"settings must be a tw.Settings, not {settings!r:.60}")
        self.world = World(self.schema, self.settings, Random(seed), first_tick)
        self.counters = self.world._counters
        self.observers = list(observers)
        self.closed = False
        self._rate = self.settings.tick_rate
        self._start = now
        self._first = self._tick = first_tick
        self._dropped = 0
        self._finished_at = -1
        self._keep_from = 0
        self._writer = Writer()
        self._send: Send | None = None
        self._seat_trail, self._entity_trail, self._connection_trail = Trail(), Trail(), Trail()
        self._interest = Interest(
            self.world,
            self._visible if overrides(game, "visible") else None,
            Sight(self.world) if self.settings.line_of_sight else None,
        )
        referee = Referee(game, self.world, self.observers)
        self.roster = Roster(self.world, referee, self._interest, self._hook, admit, self.observers)
        self._connections = self.roster.connections
        self._hook("on_start")

    @property
    def next_due(self) -> float:
        """When `advance` next has a tick to run."""
        return self._start + (self._tick + 1 - self._first + self._dropped) / self._rate

    def _clock(self, now: float) -> float:
        # The nudge makes a call at exactly `next_due` run the tick, despite rounding.
        return self._first - self._dropped + (now - self._start) * self._rate + 1e-6

    def receive(self, key: Hashable, packet: bytes, now: float) -> None:
        """Takes a packet. One that cannot be read is dropped and counted."""
        connection = self._connections.get(key)
        try:
            if not 0 < len(packet) <= MAX_PAYLOAD:
                raise Malformed("it is empty or too long")
            if packet[0] == INPUTS and connection is not None:
                clock = min(self._clock(now), self._tick + 1 + MAX_BEHIND * self._rate)
                connection.receive(packet, now, clock, self.observers)
            else:
                self._receive_other(key, packet, now)
        except Malformed:
            self.counters.malformed += 1

    def receive_all(self, packets: list[tuple[Any, bytes]], now: float) -> list[tuple[Any, bytes]]:
        """Takes the packets of those who have a seat, and returns the others."""
        others, count = [], len(packets)
        row = later = 0
        for place in range(count):
            row, later = later, hash(packets[min(place + 2, count - 1)][0])
            self._connection_trail.fetch(row, later)
            key, packet = packets[place]
            if key in self._connections:
                self.receive(key, packet, now)
            else:
                others.append((key, packet))
        return others

    def _receive_other(self, key: Hashable, packet: bytes, now: float) -> None:
        if packet[0] == INPUTS:
            self.roster.stray(key, now)
        elif packet[0] == HELLO:
            if self._finished_at < 0 and not self.closed and self.roster.may_greet(key):
                self.roster.hello(key, greetings.decode(Hello, packet), now)
        elif packet[0] == GOODBYE:
            greetings.decode(Goodbye, packet)
            if key in self._connections:
                peer = self._connections[key].seat.peer
                self.world._leaving.setdefault(peer, (Status.CLOSED, "it closed the connection"))
        else:
            raise Malformed("it is of no known kind")

    def lose(self, key: Hashable, now: float) -> None:
        """Notes that the transport has lost a connection. Its player may still come back."""
        if key in self._connections:
            seat = self._connections[key].seat
            self.roster.drop(seat, Status.RECONNECTING, "the connection was lost", now)

    def advance(self, now: float, send: Send | None = None) -> list[tuple[Hashable, bytes]]:
        """Runs the ticks that are due, up to a few, and returns the packets to send.

        In a crowd, `send(packets, now)` is handed most of them as they are written.
        """
        self._send = send
        due = int(self._clock(now))
        excess = due - self._tick - max(1, int(MAX_BEHIND * self._rate))
        if excess > 0:
            # No tick number is skipped: the game's clock slips, and clients are told by how much.
            self._dropped += excess
            self.counters.dropped_ticks = self._dropped
            due -= excess
        for _ in range(min(TICKS_PER_CALL, due - self._tick)):
            if not self.closed:
                self._run_tick(now)
        return self._flush()

    def close(self, reason: str, now: float) -> list[tuple[Hashable, bytes]]:
        """Ends the match, and returns the packets that tell the players."""
        self._close(reason, now)
        return self._flush()

    def released(self) -> list[Hashable]:
        """The keys that the transport may forget, each once."""
        released, self.roster.released = self.roster.released, []
        return released

    def _close(self, reason: str, now: float) -> None:
        self.closed = True
        for seat in self.world._seats.values():
            self.roster.drop(seat, Status.SERVER_STOPPED, reason, now)

    def _flush(self) -> list[tuple[Hashable, bytes]]:
        packets, self.roster.outbox = self.roster.outbox, []
        return packets

    def _run_tick(self, now: float) -> None:
        world = self.world
        self._tick += 1
        world.tick = self._tick
        self._keep_from = self._tick - world._keep
        if self._finished_at >= 0:
            return self._wind_down(now)
        for seat in self._step_seats():
            self._read_messages(seat)
        events, world._step_events = world._step_events, []
        for notice in events:
            self._hook("on_event", notice.event())
        self.roster.sweep(now)
        self._hook("on_tick")
        self.roster.end_tick(now)
        self._publish(events)
        self._write_snapshots(now)
        if world._finished is not None:
            self._finished_at = self._tick
            if not self._connections:
                self._close(world._finished, now)

    def _step_seats(self) -> list[Seat]:
        """Runs everyone's steps, and returns those who have sent messages."""
        doors, trail, row, senders = self.world._doors, self._seat_trail, 0, []
        trail.begin(len(self.roster.stepping))
        for seat in self.roster.stepping:
            row += 1
            trail.fetch(row + 1, row + 2)
            seat.run(self._tick, doors, self.observers)
            if seat.has_mail():
                senders.append(seat)
            if trail.open(row):
                seat.leave_trail(trail)
        return senders

    def _wind_down(self, now: float) -> None:
        """After `finish`, only snapshots go on, until everyone has the last state and events."""
        seats = [connection.seat for connection in self._connections.values()]
        waiting = [
            seat for seat in seats if seat.acked < self._finished_at or seat.stream.backlog()
        ]
        if not waiting or self._tick > self._finished_at + WIND_DOWN * self._rate:
            self._close(self.world._finished or "", now)
        else:
            self._write_snapshots(now)

    def _read_messages(self, seat: Seat) -> None:
        while not seat.gone:
            message = seat.next_message()
            if message is None:
                return
            try:
                if len(message) > MAX_CLIENT_MESSAGE_BYTES:
                    raise Malformed("a message is too long")
                notice = messages.read_notice(message, self.schema.public, self._tick)
            except Malformed:
                self.counters.malformed += 1
                continue
            # Cells from a client are rounded again, which enforces `max_length`.
            cells = notice.layout.cells(notice.event())
            self._hook("on_message", seat.peer, notice.layout.record(cells, seat.avatar or 0, None))

    def _publish(self, events: list[Any]) -> None:
        """Gathers what changed, and passes each step's events to those who see their source."""
        world = self.world
        entities = world._entities
        changed = self._gather()
        for entity in changed:
            self._interest.changed(entity, self._tick)
        for notice in events:
            entity = entities[notice.source]
            if not entity.shared.begun and entity.rig is not None:  # it came and went in this tick
                entity = entities.get(entity.rig.avatar, entity)
            message = notice.encode(TIMED, self._tick)
            for stream in entity.shared.watchers:
                stream.push(message)
        for entity in world._ended:
            self._interest.ended(entity, self._tick)
        for observer in self.observers:
            observer.ticked(changed, world._ended, events + world._hook_events)
        world._hook_events = []
        world._bury()

    def _gather(self) -> list[Any]:
        entities, changes = self.world._entities, self.world._changes
        level, dt = self.schema.level, self.world.dt
        changed, trail, row = [], self._entity_trail, 0
        trail.begin(len(changes))
        for state in changes:
            row += 1
            trail.fetch(row + 2, row + 4)
            _fetch_values(changes, row)
            entity = entities[state._id]
            if entity.alive and entity.gather(self._tick, level, dt):
                changed.append(entity)
            if trail.open(row) and entity.alive:
                entity.leave_trail(trail)
        changes.clear()
        return changed

    def _write_snapshots(self, now: float) -> None:
        horizon, due = self._keep_from, []
        connections = self._interest.connections
        for place in range(len(connections)):
            _memory.fetch(_memory.item(connections, place + 16), 64)
            connection = connections[place]
            horizon = min(horizon, connection.oldest)
            if connection.due(self._tick):
                due.append(connection)
        outbox, doors, trail = self.roster.outbox, self.world._doors, self._connection_trail
        trail.begin(len(self._connections))
        row = 0
        for place in range(len(due)):
            connection, later = due[place], due[min(place + 2, len(due) - 1)]
            _memory.fetch(_memory.item(due, place + 4), 64)
            trail.fetch(row, later.row)
            row = later.row
            self._interest.refresh(connection, self._tick)
            sent = connection.prepare(self._tick, now, doors, bool(self.observers))
            packet = connection.snapshot(self._writer, sent, self._dropped, self._keep_from)
            outbox.append((connection.key, packet))
            for observer in self.observers:
                observer.sent(connection, sent, packet)
            if trail.open(connection.row):
                connection.leave_trail(trail)
            if len(outbox) >= BATCH and self._send is not None:
                self._send(self._flush(), now)
                outbox = self.roster.outbox
        self.world._rows.forget(horizon, self._tick)

    def _visible(self, peer: Any, state: Any) -> Any:
        return self._hook("visible", peer, state)

    def _hook(self, name: str, *arguments: Any) -> Any:
        try:
            return getattr(self.game, name)(self.world, *arguments)
        except Exception as error:
            error.add_note(f"in {type(self.game).__name__}.{name}, at tick {self._tick}")
            raise


def _fetch_values(states: list[Any], place: int) -> None:
    """Fetches what a step has just made, which no trail can know."""
    if place < len(states):
        state = states[place]
        _memory.fetch_items(state._values, 40)
        _memory.fetch(_memory.address(state._cells), 64)
