"""A trace file as numbered lines of text, whatever its encoding and line ends."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_BYTES = 64 * 2**20
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 2000

Line = tuple[int, str]

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTAINERS = (
    (b"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip; unpack it first"),
    (b"{\\rtf", "rich text; save it as plain text"),
)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name in front of whatever goes wrong while it is read."""
    try:
        yield
    except OSError as error:
        raise ValueError(f"{path}: cannot read it: {error.strerror or error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def fault(number: int, text: str, cause: str) -> ValueError:
    """An error about one line. The text is quoted, so that it stays text in a terminal."""
    return ValueError(f"line {number}: {text[:100]!r} {cause}")


def read_lines(path: Path) -> list[Line]:
    """The lines that are not blank, with their numbers."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB; keep a shorter part of it")
    text = _decode(data).replace("\ufeff", "").rstrip("\x1a")
    # ping.exe ends lines with CR CR LF when redirected on some systems.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"it has more than {MAX_LINES:,} lines; keep a shorter part of it")
    if (offset := text.find("\0")) >= 0:
        line = text.count("\n", 0, offset) + 1
        raise ValueError(f"line {line} has a zero byte: it is not text, or it mixes encodings")
    text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)  # a terminal's colours
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise ValueError("it is empty")
    for number, content in lines:
        if len(content) > MAX_LINE_LENGTH:
            raise fault(number, content, f"is longer than {MAX_LINE_LENGTH:,} characters")
    return lines


def _decode(data: bytes) -> str:
    for magic, advice in _CONTAINERS:
        if data.startswith(magic):
            raise ValueError(f"it is {advice}")
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 8:
        return data.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        # A legacy code page. Which one cannot be told and need not be: all of them keep ASCII's
        # digits and signs, and the readers rely on nothing else.
        return data.decode("latin-1")
