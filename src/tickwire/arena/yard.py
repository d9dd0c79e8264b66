"""The arena's level, in metres with y up, and the routes by which bots cross it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise, product

import tickwire as tw

HALF = 22.0  # from the centre to each outer wall
DECK = 3.0  # the height of the keep and the balconies
STEPS = 10
QUARTERS = tuple(product((1, -1), repeat=2))


def _block(name: str, x: float, z: float, size: tuple[float, ...], base: float = 0) -> tw.Level:
    return tw.Level.box((x, base + size[1] / 2, z), size, name=name)


def _shell() -> Iterator[tw.Level]:
    span = 2 * HALF + 2
    yield _block("floor", 0, 0, (span, 1, span), -1)
    yield _block("keep", 0, 0, (10, DECK, 10))
    yield _block("tower", 0, 0, (2, 4, 2), DECK)
    for side in (1, -1):
        yield _block("wall", side * (HALF + 0.5), 0, (1, 7, span))
        yield _block("wall", 0, side * (HALF + 0.5), (span - 2, 7, 1))
        # The window leaves these out: they keep rocket jumpers in.
        yield _block("fence", side * (HALF + 0.5), 0, (1, 60, span), 7)
        yield _block("fence", 0, side * (HALF + 0.5), (span - 2, 60, 1), 7)
        yield _block("balcony", 0, side * 19.5, (24, 0.4, 5), DECK - 0.4)
        yield tw.Level.ramp(
            (side * 9, DECK / 2, 0), (8, DECK, 4), toward=(-side, 0, 0), name="ramp"
        )


def _quarter(x: int, z: int) -> Iterator[tw.Level]:
    for step in range(STEPS):
        height = DECK * (STEPS - step) / STEPS
        yield _block("stairs", x * (12.3 + 0.6 * step), z * 20, (0.6, height, 4))
    yield _block("pillar", x * 5, z * 17.5, (0.8, DECK - 0.4, 0.8))
    yield _block("barrier", x * 7, z * 17.25, (4, 1.25, 0.5), DECK)
    yield _block("barrier", x * 3.9, z * 4.75, (2.2, 1.25, 0.5), DECK)
    yield _block("barrier", x * 6, z * 11, (0.6, 1.25, 3.6))
    yield _block("screen", x * 13, z * 10, (5, 2.8, 0.7))
    yield _block("crate", x * 18, z * 4, (2, 2, 2))
    yield _block("crate", x * 18, z * 5.6, (1.2, 1.2, 1.2))


def _platforms() -> Iterator[tw.Level]:
    ferry = _block("platform", 0, 6.5, (3, 0.3, 3), DECK - 0.3)
    yield ferry.as_platform([(0, 0, 0), (0, 0, 9)], 8, pause=1)
    # A column that sinks into the floor, so that nobody is ever under it.
    lift = _block("platform", 0, -15.5, (3, DECK + 0.1, 3), -DECK)
    yield lift.as_platform([(0, 0, 0), (0, DECK - 0.1, 0)], 6, pause=1.2)


LEVEL = tw.Level(*_shell(), *(part for q in QUARTERS for part in _quarter(*q)), *_platforms())

SPAWNS = tuple(
    tw.Vector3(x * a, 0, z * b) for a, b in ((19, 16), (20.5, 2), (9, 15)) for x, z in QUARTERS
)

# One quarter of the places that bots walk between. The rest are its mirror images.
_GROUND = (
    *((0, 8), (3, 12), (8, 7), (8.5, 12), (13, 7), (13, 12.5), (15, 0), (15, 4)),
    *((18, 9), (20.5, 0), (20.5, 8), (20, 15), (20, 20), (8, 19.5), (2.8, 19.5)),
)
_CLIMBS = (
    ((15, 0, 0), (9, DECK / 2, 0), (3.5, DECK, 0), (3, DECK, 3), (0, DECK, 3.5)),
    ((20, 0, 20), (15, DECK / 2, 20), (11, DECK, 20), (7, DECK, 18.6), (0, DECK, 18.6)),
)
_FERRY = ((0, DECK, 3.5), (0, DECK, 18.6))
_LONGEST_WALK = 9.0
_CLEARANCE = 0.6


def _walkable(start: tw.Vector3, end: tw.Vector3) -> bool:
    way = end - start
    aside = way.cross((0, 1, 0)).normalized() * _CLEARANCE
    return way.length() < _LONGEST_WALK and not any(
        LEVEL.raycast(start + aside * side + (0, 0.05, 0), way, way.length()).blocked
        for side in (-1, 0, 1)
    )


def _routes() -> dict[tw.Vector3, list[tw.Vector3]]:
    ground = sorted({tw.Vector3(x * a, 0, z * b) for a, b in _GROUND for x, z in QUARTERS})
    links = {pair for pair in combinations(ground, 2) if _walkable(*pair)}
    for climb, (x, z) in product(_CLIMBS, QUARTERS):
        links.update(pairwise(tw.Vector3(x * a, y, z * b) for a, y, b in climb))
    links.add((tw.Vector3(*_FERRY[0]), tw.Vector3(*_FERRY[1])))
    routes: dict[tw.Vector3, list[tw.Vector3]] = {}
    for start, end in sorted(links):
        routes.setdefault(start, []).append(end)
        routes.setdefault(end, []).append(start)
    return routes


ROUTES = _routes()
"""For each place, the places that can be reached from it in a straight line."""
