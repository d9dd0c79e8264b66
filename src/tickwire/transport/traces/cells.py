"""The cells of a table as seconds: decimal marks, units, dates and words for a lost probe.

What could be read two ways is settled by the rest of the table, or refused.
"""

import re
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

from tickwire.transport.traces.lines import Line, fault
from tickwire.transport.traces.pings import DAY, elapsed

MILLISECOND = 0.001
# With no unit given, a median round trip above this cannot be seconds: nobody plays on that.
SURELY_MILLISECONDS = 3

_UNITS = (
    (re.compile(r"(?<![a-z])(?:ms|msecs?|millis\w*)(?![a-z])|ミリ秒|밀리초|毫秒|мс"), MILLISECOND),
    (re.compile(r"(?<![a-z])(?:[uµμ]s|usecs?|mi[ck]ros\w*)(?![a-z])"), 1e-6),
    (re.compile(r"(?<![a-z])(?:ns|nanos\w*)(?![a-z])"), 1e-9),
    (re.compile(r"(?<![a-z])(?:s|secs?|seconds?|sek|sekunden)(?![a-z])|秒|초"), 1.0),
)
_GROUPING = " '\u2019\xa0\u202f"
_NUMBER = re.compile(
    rf"(<?) ?([-+]?[.,]?[0-9](?:[0-9.,]|[{_GROUPING}](?=[0-9]{{3}}))*(?:[eE][-+]?[0-9]{{1,2}})?)"
    r"\s?(ms|s|[uµμ]s)?"
)
_MAY_BE_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_CLOCK = re.compile(r"(?<![0-9:])(?:([0-9]{1,2}):)?([0-9]{1,2}):([0-9]{2})([.,][0-9]+)?(?![0-9:])")
_AFTERNOON = re.compile(r"p\.?m|오후|午後|下午", re.IGNORECASE)
_MORNING = re.compile(r"a\.?m|오전|午前|上午", re.IGNORECASE)
_LOST = re.compile(
    r"|[-*?x\u2013\u2014]+|-1(?:[.,]0+)?|#?n/?a|#nv|nan|null|none|inf|lost|loss|fail(?:ed|ure)?"
    r"|.*(?:time[d ]*out|unreachable|berschreitung|verloren|만료|초과|손실|タイムアウト|超时).*"
)


def is_value(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text) or (text[:1].isdigit() and _CLOCK.search(text)))


def unit_of(heading: str) -> float | None:
    """Seconds per unit, if the heading names one: `rtt_ms`, `RTT (s)`, `rttMs`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    return next((scale for pattern, scale in _UNITS if pattern.search(words)), None)


def decimal_mark(texts: list[str]) -> str | None:
    """The mark of the first number that can be read only one way, such as 0,5 or 1.234,5."""
    for text in texts:
        match = _NUMBER.fullmatch(text)
        if match and not _MAY_BE_GROUPED.fullmatch(match[2]):
            marks: list[str] = re.findall("[.,]", match[2])
            if marks and marks.count(marks[-1]) == 1:
                return marks[-1]
    return None


def read_rtts(heading: str, column: list[Line], mark: str | None) -> list[float | None]:
    """Seconds, or None for a lost probe."""
    answered = [cell for cell in column if not _LOST.fullmatch(cell[1].lower())]
    values = _read_numbers(answered, mark, "a round trip; for a lost probe leave the cell empty")
    scale = unit_of(heading)
    bare = [value for value, unit in values if unit is None]
    if scale is None and bare and median(bare) < SURELY_MILLISECONDS:
        cause = "could be seconds or milliseconds; head the column rtt_s or rtt_ms"
        raise fault(*answered[0], cause)
    rtts = {}
    for cell, (value, unit) in zip(answered, values, strict=True):
        if value < 0:
            raise fault(*cell, "is a negative round trip; for a lost probe leave the cell empty")
        rtts[cell] = value * (unit or scale or MILLISECOND)
    return [rtts.get(cell) for cell in column]


def read_times(heading: str, column: list[Line], mark: str | None) -> list[float]:
    """Seconds from any origin."""
    if _CLOCK.search(column[0][1]):
        return _read_clock_times(column)
    values = _read_numbers(column, mark, "a time in seconds, or a date and time")
    scale = unit_of(heading) or values[0][1] or _time_unit(column, [value for value, _ in values])
    return [value * (unit or scale) for value, unit in values]


def _time_unit(column: list[Line], values: list[float]) -> float:
    for scale in (1.0, MILLISECOND, 1e-6, 1e-9):
        if 1e9 < values[0] * scale < 1e10:  # since 1970
            return scale
    step = median([after - before for before, after in pairwise(sorted(set(values)))] or [1])
    if step < 0.001 and 30_000 < values[0] < 80_000:  # a spreadsheet's days since 1900
        return DAY
    if step >= 10:
        cause = "could be seconds or milliseconds; head the column time_s or time_ms"
        raise fault(*column[-1], cause)
    return 1.0


def _read_numbers(
    column: list[Line], mark: str | None, expected: str
) -> list[tuple[float, float | None]]:
    """Each number, with the unit in its own cell if it has one."""
    matches = []
    for cell in column:
        match = _NUMBER.fullmatch(cell[1])
        if match is None:
            raise fault(*cell, f"is not {expected}")
        matches.append(match)
    mark = mark or _undecided_mark(column, [match[2] for match in matches])
    group = re.escape(_GROUPING + ("," if mark == "." else "."))
    form = re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d*)?(?:[eE].+)?"
    )
    values = []
    for cell, match in zip(column, matches, strict=True):
        if not form.fullmatch(match[2]) or len(match[2]) > 40:
            raise fault(*cell, f"is not a number with {mark!r} for decimals, as the others are")
        value = float(re.sub(f"[{group}]", "", match[2]).replace(",", "."))
        values.append((value / 2 if match[1] else value, unit_of(match[3]) if match[3] else None))
    return values


def _undecided_mark(column: list[Line], numbers: list[str]) -> str:
    """For numbers like 1,234 alone. They are decimals if every one has its three places."""
    unclear = [(index, _MAY_BE_GROUPED.fullmatch(text)) for index, text in enumerate(numbers)]
    marked = [(index, match[1]) for index, match in unclear if match]
    if marked and len(marked) < len(numbers):
        cause = "could have a decimal mark or a thousands separator; save it with no separator"
        raise fault(*column[marked[0][0]], cause + ", or with a decimal on every number")
    return marked[0][1] if marked else "."


def _read_clock_times(column: list[Line]) -> list[float]:
    try:
        moments = [datetime.fromisoformat(text) for _, text in column]
        return [each.replace(tzinfo=each.tzinfo or UTC).timestamp() for each in moments]
    except ValueError:
        pass
    # Day and month cannot be told apart, and need not be: rows are less than half a day apart.
    times: list[float] = []
    for cell in column:
        time, wrap = _time_of_day(*cell)
        if times:
            time = times[-1] + elapsed(times[-1], time, wrap)
        times.append(time)
    return times


def _time_of_day(number: int, text: str) -> tuple[float, float]:
    """The seconds on the clock, and after how many it starts again."""
    match = _CLOCK.search(text)
    if match is None:
        raise fault(number, text, "has no time of day, unlike the first row")
    fraction = float(match[4].replace(",", ".")) if match[4] else 0.0
    if match[1] is None and match[4]:  # 19:50.3, as Excel shows a time with a fraction
        return int(match[2]) * 60 + int(match[3]) + fraction, 3600
    hour, minute, second = map(int, match.group(1, 2, 3) if match[1] else (*match.group(2, 3), 0))
    if _AFTERNOON.search(text) or _MORNING.search(text):
        hour = hour % 12 + (12 if _AFTERNOON.search(text) else 0)
    return hour * 3600 + minute * 60 + second + fraction, DAY
