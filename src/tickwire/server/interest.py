"""Which entities each client is told of: by distance, by the game's `visible`, and by sight.

With none of those, everyone is told of everything, and only a spawn or a join costs any work.
"""

from __future__ import annotations

from typing import Any

from tickwire.server.connection import Connection
from tickwire.server.entity import Entity
from tickwire.server.source import Pair

HYSTERESIS = 1.15  # an entity enters at the radius, and leaves at this many radii
REFRESH = 0.125  # seconds between looks at the grid
DRAWN_BEHIND = 0.25  # seconds
AXIS_BITS = 20  # cells wrap round; that only adds candidates, which distance then rejects


class Interest:
    """`visible(peer, state)` and `sight` are None if the game does not use them."""

    def __init__(self, world: Any, visible: Any, sight: Any) -> None:
        self._world = world
        self._visible = visible
        self._sight = sight
        self._radius = world._settings.interest_radius or 0.0
        self._filters = visible is not None or sight is not None
        self._every = 1 if self._filters else max(1, int(REFRESH / world.dt))
        self._grid: dict[int, list[Entity]] = {}
        self._everywhere: dict[int, Entity] = {}  # what the grid does not hold
        self._layers = 0  # how many cells to look up and down: 1 once anything is in 3D
        self._since = 0  # the tick from which what is being shown is drawn
        self.connections: list[Connection] = []

    def connect(self, connection: Connection, tick: int) -> None:
        """Shows a new connection what there is, as from a second ago, when its drawing begins."""
        self.connections.append(connection)
        avatar = self._world._entities.get(connection.seat.avatar)
        if avatar is not None and avatar.located:
            connection.feed.viewer = avatar
        self._since = tick - int(1 / self._world.dt)
        for entity in self._world._entities.values():
            if entity.alive and entity.shared.cells:
                self._consider(connection, entity, tick)

    def disconnect(self, connection: Connection) -> None:
        """Forgets a connection."""
        self.connections.remove(connection)
        connection.feed.close()

    def changed(self, entity: Entity, tick: int) -> None:
        """Follows an entity's move. After a spawn or a snap, everyone is asked at once."""
        if self._radius and entity.located:
            self._place(entity)
        elif entity.born == tick:
            self._everywhere[entity.id] = entity
        if entity.born == tick or (entity.jumped and (self._radius or self._filters)):
            self._since = tick
            for connection in self.connections:
                if entity.avatar and entity.located and entity.owner == connection.feed.peer:
                    connection.feed.viewer = entity
                    connection.refresh_at = tick
                self._consider(connection, entity, tick)

    def ended(self, entity: Entity, tick: int) -> None:
        """Takes a despawned entity out of every view."""
        self._everywhere.pop(entity.id, None)
        self._lift(entity)
        for source in (entity.shared, entity.own):
            if source is not None:
                for connection, pair in list(source.watchers.items()):
                    connection.feed.hide(pair, tick)

    def _place(self, entity: Entity) -> None:
        cell = self._cell(entity, 0, 0, 0)
        if entity.cell != cell:
            self._lift(entity)
            entity.cell = cell
            self._grid.setdefault(cell, []).append(entity)
        if entity.z:
            self._layers = 1

    def _lift(self, entity: Entity) -> None:
        if entity.cell is not None:
            self._grid[entity.cell].remove(entity)
            if not self._grid[entity.cell]:
                del self._grid[entity.cell]
            entity.cell = None

    def _cell(self, entity: Entity, dx: int, dy: int, dz: int) -> int:
        key = self._index(entity.x, dx) << AXIS_BITS | self._index(entity.y, dy)
        return key << AXIS_BITS | self._index(entity.z, dz)

    def _index(self, value: float, step: int) -> int:
        index: int = int(value / (self._radius * HYSTERESIS) % (1 << AXIS_BITS))
        return (index + step) & ((1 << AXIS_BITS) - 1)

    def refresh(self, connection: Connection, tick: int) -> None:
        """Brings a connection's view up to date, if it is time, before its snapshot."""
        if tick < connection.refresh_at or not (self._radius or self._filters):
            return
        connection.refresh_at = tick + self._every - (tick + connection.feed.peer) % self._every
        viewer = connection.feed.viewer
        # After a teleport the client draws its new surroundings as they were a moment before.
        moved = viewer is not None and viewer.snapped > connection.refreshed
        self._since = tick - int(DRAWN_BEHIND / self._world.dt) if moved else tick
        connection.refreshed = tick
        if viewer is None:
            for cell in self._grid.values():
                self._consider_all(connection, cell, tick)
        elif self._radius:
            for dx in range(-1, 2):
                for dy in range(-1, 2):
                    for dz in range(-self._layers, self._layers + 1):
                        near = self._grid.get(self._cell(viewer, dx, dy, dz))
                        if near is not None:
                            self._consider_all(connection, near, tick)
        if self._filters:
            self._consider_all(connection, list(self._everywhere.values()), tick)
        pairs: Any = connection.feed.tracks.values()
        for pair in pairs:
            if pair.mark == tick or pair.layout.fine:
                continue
            if self._filters or pair.layout.position is not None:
                connection.feed.hide(pair, tick)

    def _consider_all(self, connection: Connection, entities: list[Entity], tick: int) -> None:
        for entity in entities:
            if self._range(connection, entity) <= HYSTERESIS * HYSTERESIS:
                self._consider(connection, entity, tick)

    def _range(self, connection: Connection, entity: Entity) -> float:
        """The squared distance in radii; 0 where distance does not count."""
        viewer = connection.feed.viewer
        if viewer is None or not self._radius or not entity.located:
            return 0.0
        return entity.distance_squared(viewer.x, viewer.y, viewer.z) / (self._radius * self._radius)

    def _consider(self, connection: Connection, entity: Entity, tick: int) -> None:
        """Shows the entity and marks it, if it is of interest."""
        feed = connection.feed
        pair: Any = feed.tracks.get(entity.id)
        shown = pair is not None and pair.shown
        if entity.owner != feed.peer:
            wanted = self._range(connection, entity) <= (HYSTERESIS * HYSTERESIS if shown else 1)
            if not wanted or (self._filters and not self._passes(connection, entity, pair)):
                if shown:
                    feed.hide(pair, tick)
                return
        if not shown:
            pair = feed.show(entity, max(self._since, entity.snapped, pair.since if pair else 0))
        pair.mark = tick

    def _passes(self, connection: Connection, entity: Entity, pair: Pair | None) -> bool:
        if self._visible is not None and not self._visible(connection.seat.peer, entity.state):
            return False
        return self._sight is None or bool(self._sight.may_see(connection, entity, pair))
