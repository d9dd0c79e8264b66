"""A clock that follows a moving target by small changes of pace, and never runs backwards."""

from __future__ import annotations

import math

RESYNC = 0.2  # seconds of error at which it jumps ahead, or waits
FAR = 0.06  # seconds of error at which it hurries by as much as it may slow
MOST = 0.1


class Pace:
    """Times are in ticks. It closes an error in about `settle` seconds, within its limits."""

    def __init__(self, rate: float, hurry: float, settle: float) -> None:
        self.time = -math.inf
        self._rate = rate
        self._hurry = hurry
        self._settle = settle * rate
        self._local = 0.0
        self._dropped = 0
        self._waiting = False

    def advance(self, local: float, target: float, dropped: int, latest: float) -> float:
        """Moves on to the local time, but not past `latest`.

        `dropped` is how far the server's clock has slipped, which `target` does not yet include.
        """
        elapsed, self._local = max(0.0, local - self._local), local
        target -= dropped
        error = target - (self.time + elapsed)
        slipped, self._dropped = dropped != self._dropped, dropped
        self._waiting = error < 0 and (self._waiting or slipped or error < -RESYNC * self._rate)
        if self._waiting or error > RESYNC * self._rate:
            time = target
        else:
            hurry = MOST if error > FAR * self._rate else self._hurry
            change = max(-MOST, min(hurry, error / max(self._settle, elapsed)))
            time = self.time + elapsed * (1 + change)
        self.time = max(self.time, min(time, latest))
        return self.time


def quantile(ordered: list[float], share: float) -> float:
    """The value in a sorted list below which this share of it lies."""
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))]
