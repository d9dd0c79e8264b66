"""Measures one client's round trip, and from it how many bytes their link can take.

A queue on the path shows as even the fastest recent round trips being slow. The allowance then
drops below what the link delivered, so that the queue drains, and grows again while none forms.
"""

from __future__ import annotations

from tickwire.wire.protocol import MAX_PAYLOAD

SMALLEST = 120.0  # bytes in a snapshot; a game that needs no more is never slowed
FIRST = 400.0
PERIOD = 0.25  # seconds between decisions, at least
QUEUE = 0.03  # seconds of queueing that count as congestion, besides jitter
HEAVY_LOSS = 0.4
BASE_LIFE = 10.0  # seconds after which the fastest round trip is measured anew
INF = float("inf")


class Throttle:
    """Times are in seconds."""

    def __init__(self, interval: float, now: float) -> None:
        self.allowance = FIRST
        self.rtt = 0.0  # smoothed
        self.peak = 0.0  # the slowest of late
        self.loss = 0.0  # smoothed share of snapshots that were never acknowledged
        self.wanted_more = False
        self._interval = interval
        self._jitter = 0.0
        self._last = 0.0
        self._base = self._next_base = self._fastest = self._previous = INF
        self._base_from = self._period_from = now
        self._calm = 8  # periods since there was a queue
        self._stuck = 0  # periods in which backing off has not helped
        self._delivered = self._acked = self._lost = 0

    def delivered(self, size: int, age: float) -> None:
        """Notes the ack of a snapshot that was sent `age` ago."""
        self._delivered += size
        self._acked += 1
        self.loss *= 0.98
        self.peak = max(age, self.peak - 0.1 * self._interval)

    def lost(self) -> None:
        """Notes a snapshot that the client did not accept."""
        self._lost += 1
        self.loss += (1 - self.loss) * 0.02

    def measure(self, rtt: float, now: float) -> None:
        """Takes a round trip, from the newest ack in a packet."""
        if self.rtt:
            self._jitter += (min(0.05, abs(rtt - self._last)) - self._jitter) * 0.05
            self.rtt += (rtt - self.rtt) * 0.1
        else:
            self.rtt = rtt
        self._last = rtt
        self._fastest = min(self._fastest, rtt)
        if now - self._period_from >= max(PERIOD, 4 * self._interval):
            self._decide(now)

    def _decide(self, now: float) -> None:
        self._rebase(now)
        queued = self._fastest - self._base > QUEUE + 2 * self._jitter
        lossy = self._lost > 4 and self._lost > HEAVY_LOSS * (self._lost + self._acked)
        if queued or (lossy and self._jitter < self._interval / 4):
            self._back_off(self._delivered * self._interval / (now - self._period_from))
        else:
            self._calm += 1
            self._stuck = 0
            if self.wanted_more:
                growth = 1.5 if self._calm > 8 else 1.03
                self.allowance = min(MAX_PAYLOAD + 0.0, self.allowance * growth)
        self._previous, self._fastest, self._period_from = self._fastest, INF, now
        self._delivered = self._acked = self._lost = 0
        self.wanted_more = False

    def _rebase(self, now: float) -> None:
        self._next_base = min(self._next_base, self._fastest)
        self._base = min(self._base, self._fastest)
        if now - self._base_from > BASE_LIFE:
            self._base, self._next_base, self._base_from = self._next_base, INF, now

    def _back_off(self, carried: float) -> None:
        self._calm = 0
        if self._fastest < self._previous - 0.005:
            self._stuck = 0  # the queue is draining
            return
        self.allowance = max(SMALLEST, min(self.allowance, 0.75 * carried))
        self._stuck += 1
        # A delay that sending less does not shorten is a longer path, not a queue.
        if self._stuck > 2 + self.rtt / PERIOD and self.allowance <= SMALLEST:
            self._base = self._next_base = self._fastest
            self._calm = 8
