"""Line-of-sight culling."""

from __future__ import annotations

from typing import Any


class Sight:
    def __init__(self, world: Any) -> None:
        raise NotImplementedError("line_of_sight")
