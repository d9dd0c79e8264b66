"""Whether the level hides a state from a point."""

from __future__ import annotations

from typing import Any

from tickwire.geometry.shapes import in_space
from tickwire.view.queries import hitboxes


def hidden(level: Any, origin: Any, state: Any) -> bool:
    """Whether the level blocks the way to the nearest point of each of the state's hitboxes."""
    for shape in hitboxes(state):
        way = shape._nearest(*in_space(origin))[: len(origin)] - origin
        if not level.raycast(origin, way, way.length()).blocked:
            return False
    return True
