"""Reads what `ping` prints on Linux, macOS and Windows, in any language.

No translated word is relied on. A reply is a line with `=12.3 ms` or `<1ms` near its end. Unix
numbers its probes, so a loss is a gap in the numbers; Windows prints one line a probe, so a loss
is a sentence among the replies. Where ping's own totals are in the file, they must agree.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from tickwire.transport.traces.lines import Line, fault
from tickwire.transport.traces.pings import MAX_RTT, Probe, check_count, elapsed, unwrap

DEFAULT_INTERVAL = 1.0
MAX_LATENESS = 2000  # probes by which a reply can be overtaken

# The unit is "ms", or a word in another script (or the question marks left of one).
_RTT = re.compile(
    r"([=<]) ?(\d+(?:[.,]\d+)?) ?(?:ms|msec|[^\x00-\x7f][^\s=<(]*|\?+)(?=\s*$|\s+TTL|\s*\()",
    re.ASCII | re.IGNORECASE,
)
_ADDRESS = re.compile(r"\d\.\d{1,3}\.\d{1,3}\.\d|::|(?::[0-9a-f]{1,4}){7}", re.ASCII | re.I)
_SEQUENCE = re.compile(r"(?:icmp_[sr]eq[= ]|[:,] seq=)(\d{1,9})\b", re.ASCII)
_UNIX_HEADER = re.compile(r"(?:^|\s)PING6?[ (]\S")
_UNIX_TITLE = re.compile(r"--- .* ---$")
_DURATION = re.compile(r"%.*[0-9] ?[^0-9 %]+$")
_EPOCH = re.compile(r"\[(\d{1,12}[.,]\d+)\]", re.ASCII)
_CLOCK = re.compile(r"(\d\d):(\d\d):(\d\d\.\d+) ", re.ASCII)
_DATE_PREFIX = re.compile(
    r"^\[?[\d./ -]*(?:\S+ )?\d\d?:\d\d:\d\d[.,\d]*(?: [AP]M)?\]?(?: -|:)?(?: |$)"
)
_WINDOWS_TOTALS = re.compile(
    r"[^=]*= ?(\d{1,9})[^=\d]+= ?(\d{1,9})[^=\d]+= ?(\d{1,9})\b[^=]*", re.A
)
_WINDOWS_NOISE = re.compile(r"\^C|^\S+-(?:C|Break|UNTBR)$|>|^#|^\*+$")
# For a log with no header, where nothing else tells a first timeout from a title.
_TIMEOUT = re.compile("timed out|berschreitung|만료|タイムアウト|超时|Превышен|attente|agotado")


def recognises(lines: list[Line]) -> bool:
    return any(
        _UNIX_HEADER.match(text)
        or _is_unix_reply(text)
        or _is_windows_reply(text)
        or (_WINDOWS_TOTALS.fullmatch(text) and "%" in text)
        for _, text in lines[:10_000]
    )


def read(lines: list[Line]) -> list[Probe]:
    lines = [(number, text.strip(" \t")) for number, text in lines]
    numbered = any(_SEQUENCE.search(text) for _, text in lines)
    return _read_unix(lines) if numbered else _read_windows(lines)


def _is_unix_reply(text: str) -> bool:
    return bool(_SEQUENCE.search(text) and _RTT.search(text))


def _is_windows_reply(text: str) -> bool:
    return bool(_RTT.search(text) and _ADDRESS.search(text))


def _rtt(number: int, text: str) -> float | None:
    match = _RTT.search(text)
    if match is None:
        return None
    rtt = float(match[2].replace(",", ".")) / 1000
    if rtt > MAX_RTT:
        raise fault(number, text, f"has a round trip of over {MAX_RTT:g} seconds")
    return rtt / 2 if match[1] == "<" else rtt


@dataclass
class _Run:
    """One run of a Unix ping, by unwrapped sequence number."""

    from_start: bool
    rtts: dict[int, float | None] = field(default_factory=dict)
    sent: dict[int, float] = field(default_factory=dict)
    latest: int | None = None
    transmitted: int = 0
    interval: float = DEFAULT_INTERVAL

    def add(self, number: int, text: str, sequence: int) -> None:
        sequence = unwrap(sequence, self.latest)
        if self.latest is not None and self.latest - sequence > MAX_LATENESS:
            raise fault(number, text, "starts counting again; keep one run of ping in a file")
        self.latest = sequence
        rtt = _rtt(number, text)
        if self.rtts.get(sequence) is None:
            self.rtts[sequence] = rtt
            if rtt is not None and (received := _stamp(text)) is not None:
                self.sent[sequence] = received - rtt
        elif rtt is not None and not text.endswith(")"):  # "(DUP!)", or its translation
            raise fault(number, text, "repeats a sequence number; keep one run of ping in a file")

    def add_totals(self, number: int, text: str) -> None:
        totals = [int(digits) for digits in re.findall(r"\d{1,12}", text, re.ASCII)]
        if not self.from_start or len(totals) < 3:
            return
        replies = sum(rtt is not None for rtt in self.rtts.values())
        if totals[1] != replies:
            raise _disagreement(number, text, f"{replies} replies")
        self.transmitted = totals[0]
        if totals[0] > 1 and totals[-1] and _DURATION.search(text):
            self.interval = totals[-1] / 1000 / (totals[0] - 1)

    def probes(self) -> list[Probe]:
        # Linux counts from 1. Those that count from 0 also report a first timeout.
        first = min([*self.rtts, 1] if self.from_start else self.rtts, default=0)
        end = max(max(self.rtts, default=first - 1) + 1, first + self.transmitted)
        check_count(end - first)
        times = self._times(first, end)
        return [(time, self.rtts.get(sequence)) for sequence, time in enumerate(times, first)]

    def _times(self, first: int, end: int) -> list[float]:
        """When each probe was sent: as stamped, and evenly spaced between the stamps."""
        known = sorted(self.sent)
        if len(known) < 2:
            return [index * self.interval for index in range(end - first)]
        times = [0.0]
        for before, after in pairwise(known):
            # A clock that is set back takes no time.
            gap = max(0, elapsed(self.sent[before], self.sent[after]))
            start, steps = times[-1], after - before
            times += [start + gap * step / steps for step in range(1, steps + 1)]
        interval = times[-1] / (len(times) - 1)
        leading = [step * interval for step in range(first - known[0], 0)]
        return leading + times + [times[-1] + step * interval for step in range(1, end - known[-1])]


def _stamp(text: str) -> float | None:
    """When the reply came, from Linux's `-D` or macOS's `--apple-time`."""
    if match := _EPOCH.match(text):
        return float(match[1].replace(",", "."))
    if match := _CLOCK.match(text):
        return int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3])
    return None


def _disagreement(number: int, text: str, found: str) -> ValueError:
    return fault(
        number,
        text,
        f"disagrees with the {found} above it; if lines were cut on purpose, remove these totals",
    )


def _read_unix(lines: list[Line]) -> list[Probe]:
    runs = [_Run(from_start=False)]
    totals_next = False
    for number, text in lines:
        if match := _SEQUENCE.search(text):
            if "ttl=" not in text or _RTT.search(text):
                runs[-1].add(number, text, int(match[1]))
            elif number != lines[-1][0]:  # the last line may have been cut as it was written
                raise fault(number, text, "is a reply with no round-trip time that can be read")
        elif totals_next:
            runs[-1].add_totals(number, text)
            runs.append(_Run(from_start=False))
        elif _UNIX_HEADER.search(text):
            runs.append(_Run(from_start=True))
        elif _is_windows_reply(text):
            raise fault(number, text, "has no sequence number, unlike the other replies")
        totals_next = bool(_UNIX_TITLE.search(text))
    return _join(runs)


def _join(runs: list[_Run]) -> list[Probe]:
    """Plays runs one after another, without the pauses between them."""
    joined: list[Probe] = []
    start = 0.0
    for run in runs:
        if probes := run.probes():
            joined += [(start + sent - probes[0][0], rtt) for sent, rtt in probes]
            check_count(len(joined))
            span = probes[-1][0] - probes[0][0]
            start += span + (span / (len(probes) - 1) if span else run.interval)
    return joined


def _read_windows(lines: list[Line]) -> list[Probe]:
    lines = [(number, _DATE_PREFIX.sub("", text).strip(" ")) for number, text in lines]
    lines = [line for line in lines if line[1]]
    rtts: list[float | None] = []
    header_at: int | None = None  # probes before the header of this run
    running = False
    for (number, text), (_, following) in pairwise([*lines, (0, "")]):
        if _is_windows_reply(text):
            if "ttl=" in text:  # Windows writes TTL
                raise fault(number, text, "has no icmp_seq, without which losses cannot be told")
            rtts.append(_rtt(number, text))
            running = True
        elif totals := _windows_totals(text):
            # One probe may have been under way at Ctrl+C.
            if header_at is not None and not 0 <= totals - (len(rtts) - header_at) <= 1:
                raise _disagreement(number, text, f"{len(rtts) - header_at} probes")
            running = False
        elif text.endswith(":"):
            if _ADDRESS.search(text) and following and not _windows_totals(following):
                header_at, running = len(rtts), True
        elif _WINDOWS_NOISE.search(text):
            running = running or text.endswith(("-Break", "-UNTBR"))  # totals so far; it goes on
        elif _TIMEOUT.search(text) or (running and _is_sentence(text, bool(following))):
            rtts.append(None)
        elif running and following:
            raise fault(number, text, "is neither a reply nor a timeout; remove it")
    return [(index * DEFAULT_INTERVAL, rtt) for index, rtt in enumerate(rtts)]


def _windows_totals(text: str) -> int:
    """The number sent, if this is the line of packets sent, received and lost; else 0."""
    match = _WINDOWS_TOTALS.fullmatch(text)
    if match and int(match[1]) == int(match[2]) + int(match[3]) and not _RTT.search(text):
        return int(match[1])
    return 0


def _is_sentence(text: str, whole: bool) -> bool:
    """Whether it ends in a full stop, or, if the line is surely whole, in a garbled one."""
    garbled = not text[-2:].isascii() or text.endswith("?")
    return "=" not in text and (text.endswith((".", "\u3002")) or (whole and garbled))
