"""Hints to the processor's cache, which only compiled kernels can give.

This module is never compiled: kernels call the C in its `.pxd`, and interpreted code calls these
stand-ins. An address is only ever used in a hint, and a hint cannot fail or change a result.
"""

from typing import Any


def hints() -> bool:
    """Whether the calls below do anything."""
    return False


def address(thing: object) -> int:
    """Where an object starts."""
    return 0


def size(thing: object) -> int:
    """How many bytes the object itself takes."""
    return 0


def contents(thing: Any) -> int:
    """Where a list or a bytearray keeps its items; otherwise 0."""
    return 0


def fetch(start: int, count: int) -> None:
    """Asks for some bytes to be brought into the cache, without waiting for them."""


def item(thing: object, place: int) -> int:
    """Where an item of a tuple or a list starts, found without touching it; otherwise 0."""
    return 0


def fetch_items(things: list[Any], count: int) -> None:
    """Fetches the first bytes of each item, up to 256 items."""
