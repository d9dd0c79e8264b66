"""The check that `lab` and `inspect` make before they write an `--html` file."""

from __future__ import annotations

from pathlib import Path

from tickwire.cli.options import UsageError

_HEAD = 500  # bytes, within which a page names the command that wrote it


def check_page(path: Path, command: str, kind: str, overwrite: bool) -> None:
    """Refuses a path that cannot be written, or that holds anything but this command's page."""
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise UsageError(f"cannot write {path}: {cause}")
    if overwrite or not path.is_file():
        return
    with path.open("rb") as file:
        head = file.read(_HEAD)
    if head and f'<meta name="generator" content="tickwire {command}">'.encode() not in head:
        raise UsageError(
            f"{path} exists, and is no {kind}; choose another name, or add --overwrite"
        )
