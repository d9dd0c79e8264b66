"""Reads a CSV file of times and round trips, as spreadsheets and loggers save it.

The separator is the one that splits the rows into numbers. Columns are found by their headings,
below any title rows; with no heading that says so, two columns are time and round trip.
"""

import csv
import re
import unicodedata
from contextlib import suppress
from itertools import groupby, pairwise, zip_longest
from statistics import median

from tickwire.transport.traces import cells
from tickwire.transport.traces.lines import Line, fault
from tickwire.transport.traces.pings import MAX_RTT, Probe, check_count, unwrap

Row = tuple[int, list[str]]

_SEPARATORS = "\t;|, "  # on a tie the earlier wins: commas and spaces also occur inside cells
_RTT_HEADING = re.compile(
    r"rtt|round.?trip|laten[cz]|response.?time|antwortzeit|(?<![a-z])(?:ping|delay)(?![a-z])"
    r"|왕복|지연|응답|往復|遅延|応答|延迟"
)
_TIME_HEADING = re.compile(r"time|zeit|elapsed|sent|^t(?![a-z])|^sec|시간|시각|時刻|時間|时间|日時")
_DATE_HEADING = re.compile(r"date|datum")
_SEQUENCE_HEADING = re.compile(r"(?<![a-z])seq")
_NOT_RTT_HEADING = re.compile(r"jitter|loss|lost|(?<![a-z])(?:id|no|nr|count|number)(?![a-z])")
_SUMMARY = re.compile(
    r"total|sum|average|avg|mean|median|min|max|mittel|gesamt|평균|합계|平均|合計"
)
_UNIT_CELL = re.compile(r"[(\[]?(?:[mμun]?s|sec|%|-)?[)\]]?")
_ADVICE = "head the columns time_s and rtt_ms"


def read(lines: list[Line]) -> list[Probe]:
    rows = _split([(n, text.removeprefix("# ")) for n, text in lines if not _is_comment(text)])
    first = next((index for index, (_, row) in enumerate(rows) if _is_data(row)), None)
    if first is None:
        raise ValueError(
            "it has no ping replies and no rows of time and round trip "
            "(a Mahimahi trace must be a pair named NAME.up and NAME.down)"
        )
    number, headings = _headings(rows[:first], rows[first])
    time, rtt = _choose_columns(number, headings)
    body = _body([row for row in rows if row[0] > number], headings, time, rtt)
    check_count(len(body))
    mark = cells.decimal_mark([row[i] for _, row in body for i in (time, rtt)])
    times = cells.read_times(headings[time], [(n, row[time]) for n, row in body], mark)
    if time not in _matching(headings, _TIME_HEADING):
        _check_order(times, body, time)
    rtts = cells.read_rtts(headings[rtt], [(n, row[rtt]) for n, row in body], mark)
    for (number, row), value in zip(body, rtts, strict=True):
        if value is not None and value > MAX_RTT:
            raise fault(number, row[rtt], f"is a round trip of over {MAX_RTT:g} seconds")
    probes = list(zip(times, rtts, strict=True))
    sequence = _matching(headings, _SEQUENCE_HEADING)
    if sequence and sequence[0] not in (time, rtt):
        probes = _with_missing(probes, [(n, row[sequence[0]]) for n, row in body])
    return _spread_ties(sorted(probes, key=lambda probe: probe[0]))


def _is_comment(text: str) -> bool:
    """A line that starts with #, other than headings and a spreadsheet's #N/A or #####,12."""
    if not re.match(r"\s*#(?![A-Z/0]+[!?]|N/?[AV]\b|#+[,;\t])", text):
        return False
    words = text.lower()
    return len(words.split()) > 5 or not (
        _TIME_HEADING.search(words) and _RTT_HEADING.search(words)
    )


def _split(lines: list[Line]) -> list[Row]:
    sample = lines[:: len(lines) // 200 + 1]
    scores = {
        separator: sum(_is_data(row) for line in sample for _, row in _rows([line], separator))
        for separator in _SEPARATORS
    }
    best = next(each for each in _SEPARATORS if scores[each] * 2 >= max(scores.values()))
    return _rows(lines, best, strict=True)


def _rows(lines: list[Line], separator: str, strict: bool = False) -> list[Row]:
    """The rows that have anything in them. A quoted cell may span lines."""
    texts = (text.strip(" ") for _, text in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict)
    rows, start = [], 0
    try:
        for row in reader:
            rows.append((lines[start][0], [_plain(cell) for cell in row]))
            start = reader.line_num
    except csv.Error as error:
        raise fault(*lines[start], f"is not CSV: {error}; check its quotation marks") from None
    return [row for row in rows if any(row[1])]


def _plain(cell: str) -> str:
    """Without padding or full-width digits, and decoded if it is a heading in a code page."""
    if cell.isascii():
        return cell.strip()
    for code_page in ("cp949", "cp932", "gbk"):
        with suppress(UnicodeError):
            decoded = cell.encode("latin-1").decode(code_page)
            if _RTT_HEADING.search(decoded) or _TIME_HEADING.search(decoded):
                cell = decoded
    return unicodedata.normalize("NFKC", cell).strip()


def _is_data(row: list[str]) -> bool:
    return sum(map(cells.is_value, row)) >= 2


def _matching(headings: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [index for index, heading in enumerate(headings) if pattern.search(heading.lower())]


def _headings(above: list[Row], first: Row) -> Row:
    """The last row of words that spans the data, or blank headings above the first data."""
    filled = [index for index, cell in enumerate(first[1]) if cells.is_value(cell)]
    start = first[0]
    units: Row = (0, [])
    for number, row in reversed(above):
        if len(row) > filled[0] and cells.is_value(row[filled[0]]):
            start = number  # a lost probe before the first answer
        elif all(map(_UNIT_CELL.fullmatch, row)):
            units = number, row
        elif sum(map(bool, row)) >= 2 and not any(map(cells.is_value, row)):
            pairs = zip_longest(row, units[1], fillvalue="")
            return max(number, units[0]), [" ".join(pair).strip() for pair in pairs]
    return start - 1, [""] * max(index + 1 for index, cell in enumerate(first[1]) if cell)


def _choose_columns(number: int, headings: list[str]) -> tuple[int, int]:
    """The indexes of the time and the round trip."""
    others = _matching(headings, _NOT_RTT_HEADING)
    rtts = [index for index in _matching(headings, _RTT_HEADING) if index not in others]
    times = [index for index in _matching(headings, _TIME_HEADING) if index not in rtts]
    times = times or _matching(headings, _DATE_HEADING)
    used = [index for index, heading in enumerate(headings) if heading] or range(len(headings))
    if len(used) == 2 and not others:
        if not rtts:
            in_ms = [index for index in used if cells.unit_of(headings[index]) == cells.MILLISECOND]
            rest = [index for index in used if index not in times]
            rtts = next((each for each in (rest, in_ms) if len(each) == 1), [used[1]])
        times = [index for index in used if index not in rtts]
    for found, what in ((rtts, "round trip"), (times, "time")):
        if len(found) != 1:
            if not any(headings):
                raise ValueError(f"line {number + 1} has {len(headings)} columns; {_ADVICE}")
            count = "more than one column" if found else "no column"
            raise fault(number, ", ".join(headings), f"has {count} for the {what}; {_ADVICE}")
    return times[0], rtts[0]


def _body(rows: list[Row], headings: list[str], time: int, rtt: int) -> list[Row]:
    """The rows of probes, without repeated headings and closing totals, padded to full width."""
    while rows and not any(map(cells.is_value, rows[-1][1][time : time + 1])):
        row = rows[-1][1]
        if any(map(cells.is_value, row)) and not _SUMMARY.search(" ".join(row).lower()):
            break
        rows.pop()
    body = []
    for number, row in rows:
        if any(row[len(headings) :]):
            cause = "has more cells than there are columns; quote decimal commas, or use points"
            raise fault(number, ",".join(row), cause)
        if row != headings:
            body.append((number, row + [""] * (len(headings) - len(row))))
    if not body:
        raise ValueError(f"it has no rows of time and round trip; {_ADVICE}")
    return body


def _check_order(times: list[float], body: list[Row], column: int) -> None:
    """A column that no heading names as the time is believed only if it runs one way."""
    sign = 1 if times[-1] >= times[0] else -1
    for (before, after), (number, row) in zip(pairwise(times), body[1:], strict=True):
        if (after - before) * sign < 0:
            raise fault(number, row[column], f"is out of order for a time; {_ADVICE}")


def _with_missing(probes: list[Probe], sequences: list[Line]) -> list[Probe]:
    """Adds a lost probe for each sequence number with no row, and drops duplicate replies."""
    by_number: dict[int, Probe] = {}
    latest = None
    for probe, (number, text) in zip(probes, sequences, strict=True):
        if not re.fullmatch(r"[0-9]{1,9}(?:[.,]0+)?", text):
            raise fault(number, text, "is not a sequence number")
        latest = unwrap(int(re.split("[.,]", text)[0]), latest)
        if latest in by_number and abs(probe[0] - by_number[latest][0]) > 1:
            raise fault(number, text, "repeats a sequence number; keep one run in a file")
        by_number.setdefault(latest, probe)
    numbers = sorted(by_number)
    check_count(numbers[-1] - numbers[0])
    probes = list(by_number.values())
    for before, after in pairwise(numbers):
        start, end, steps = by_number[before][0], by_number[after][0], after - before
        probes += [(start + (end - start) * step / steps, None) for step in range(1, steps)]
    return probes


def _spread_ties(probes: list[Probe]) -> list[Probe]:
    """Spaces out probes that share a time, as they do when it was saved to the second or minute."""
    groups = [list(group) for _, group in groupby(probes, lambda probe: probe[0])]
    if len(groups) == len(probes):
        return probes
    if len(groups) == 1:
        raise ValueError("every row has the same time; save the times with all their digits")
    step = median(after[0][0] - before[0][0] for before, after in pairwise(groups))
    return [
        (time + step * index / len(group), rtt)
        for group in groups
        for index, (time, rtt) in enumerate(group)
    ]
