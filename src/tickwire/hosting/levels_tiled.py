"""Reads the solid layers of a Tiled map, in XML or JSON, through pytiled-parser.

Only the named layers go to the reader. Its whole-map entry point refuses older maps, and wants
every template and tileset, even those of layers that do not matter here.
"""

from __future__ import annotations

import base64
import json
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pytiled_parser import tiled_object
from pytiled_parser.parsers.json.layer import parse as parse_json_layer
from pytiled_parser.parsers.tmx.layer import parse as parse_xml_layer

from tickwire.geometry import solids
from tickwire.geometry.level import Level
from tickwire.geometry.parts import check_face_count

MAX_CELLS = 2048 * 2048
_ELLIPSE_SIDES = 16
_TILE_ID = 0x0FFFFFFF  # the higher bits flip and turn the tile

Points = list[tuple[float, float]]
Outline = tuple[Points, bool]
"""Corners, and whether they enclose a solid."""


def read_map(file: Path, names: list[str], columns: list[tuple[int, float]]) -> Level:
    """One part for each named layer. A named group stands for all the layers in it."""
    root = _document(file)
    if root.get("tilewidth") is None or root.get("orientation") is None:
        raise ValueError("it is not a Tiled map")
    if root.get("orientation") != "orthogonal":
        raise ValueError(f"only orthogonal maps are supported, not {root.get('orientation')} ones")
    layers = list(_layers(root, (), 0.0, 0.0))
    known = list(dict.fromkeys(name for _, path, _, _ in layers for name in path))
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"it has no layer {unknown[0]!r}; its layers are {known}")
    if not names:
        raise ValueError(f"say which layers are solid with layers=[...]; its layers are {known}")
    parts = []
    for raw, path, x, y in layers:
        if set(path) & set(names):
            pieces = _pieces(_outlines(file, root, raw), x, y, columns)
            parts.append(Level._of(pieces, path[-1]))
    level = Level(*parts)
    if not level.parts:
        raise ValueError(f"there is nothing solid in the layers {names}")
    return level


def _document(file: Path) -> Any:
    """An XML element or a JSON object. Both give their attributes through `get`."""
    data = file.read_bytes()
    try:
        is_xml = file.suffix.lower() in (".tmx", ".tsx")
        return ElementTree.fromstring(data) if is_xml else dict(json.loads(data))
    except (ElementTree.ParseError, ValueError, TypeError) as error:
        raise ValueError(f"{file.name} is damaged ({error})") from error


def _layers(
    parent: Any, path: tuple[str, ...], x: float, y: float
) -> Iterator[tuple[Any, tuple[str, ...], float, float]]:
    """Each tile or object layer, with its groups' names and its own, and its total offset."""
    for raw in parent.get("layers", ()) if isinstance(parent, dict) else parent:
        kind = raw.get("type") if isinstance(raw, dict) else raw.tag
        if kind in ("group", "layer", "tilelayer", "objectgroup"):
            names = (*path, raw.get("name", ""))
            dx, dy = float(raw.get("offsetx", 0)), float(raw.get("offsety", 0))
            if kind == "group":
                yield from _layers(raw, names, x + dx, y + dy)
            else:
                yield raw, names, x + dx, y + dy


def _pieces(
    outlines: Iterator[Outline], x: float, y: float, columns: list[tuple[int, float]]
) -> list[solids.Piece]:
    pieces: list[solids.Piece] = []
    for points, closed in outlines:
        moved = [[(px + x, py + y)[axis] * factor for axis, factor in columns] for px, py in points]
        pieces += solids.polygon(moved) if closed else solids.line(moved)
        check_face_count(len(pieces))
    return pieces


def _outlines(file: Path, root: Any, raw: Any) -> Iterator[Outline]:
    _check_cells(raw)
    parse: Any = parse_json_layer if isinstance(raw, dict) else parse_xml_layer
    try:
        layer = parse(raw, "utf-8", file.parent)
    except ValueError as error:
        raise ValueError(f"layer {raw.get('name')!r} is damaged ({error})") from error
    except NotImplementedError as error:
        raise ValueError(f"layer {raw.get('name')!r} cannot be read: {error}") from error
    if not hasattr(layer, "tiled_objects"):
        yield from _tiles(layer, float(root.get("tilewidth")), float(root.get("tileheight")))
        return
    has_tiles = any(isinstance(thing, tiled_object.Tile) for thing in layer.tiled_objects)
    alignments = _alignments(file, root) if has_tiles else {}
    for thing in layer.tiled_objects:
        if points := _corners(thing, alignments):
            x, y = thing.coordinates
            cos, sin = (turn(math.radians(thing.rotation)) for turn in (math.cos, math.sin))
            points = [(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in points]
            yield points, not isinstance(thing, tiled_object.Polyline)


def _check_cells(raw: Any) -> None:
    """Refuses an oversized layer before the reader unpacks it."""
    if isinstance(raw, dict):
        compression = raw.get("compression")
        texts = [block.get("data") for block in raw.get("chunks") or [raw]]
    else:
        compression = next((data.get("compression") for data in raw.iter("data")), None)
        texts = [block.text for block in raw.findall("data/chunk") or raw.findall("data")]
    if compression not in (None, "", "zlib", "gzip"):
        raise ValueError(f"{compression} layers are not supported; save the map with zlib or CSV")
    cells = 0
    for text in filter(None, texts):
        if compression:
            unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            cells += len(unpacker.decompress(base64.b64decode(text), 4 * MAX_CELLS + 4)) // 4
        elif isinstance(text, list):
            cells += len(text)
        else:
            cells += text.count(",") + 1 if "," in text else len(text.strip()) * 3 // 16
        if cells > MAX_CELLS:
            raise ValueError(f"layer {raw.get('name')!r} has over {MAX_CELLS:,} cells, the limit")


def _tiles(layer: Any, width: float, height: float) -> Iterator[Outline]:
    blocks = [(chunk.coordinates, chunk.size, chunk.data) for chunk in layer.chunks or ()]
    for (x, y), size, rows in blocks or [((0, 0), layer.size, layer.data or [])]:
        if sum(map(len, rows)) != size[0] * size[1]:
            raise ValueError(f"layer {layer.name!r} is damaged: its tiles do not match its size")
        for left, top, right, bottom in solids.rectangles(rows):
            x0, y0 = (x + left) * width, (y + top) * height
            yield _rectangle(x0, y0, (x + right) * width, (y + bottom) * height), True


def _rectangle(x0: float, y0: float, x1: float, y1: float) -> Points:
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def _alignments(file: Path, root: Any) -> dict[int, str]:
    """Which point of a tile object its position names, by each tileset's first tile id."""
    found = {}
    for entry in root.get("tilesets", ()) if isinstance(root, dict) else root.findall("tileset"):
        tileset = _document(file.parent / entry.get("source")) if entry.get("source") else entry
        alignment = tileset.get("objectalignment", "unspecified")
        found[int(entry.get("firstgid"))] = alignment.replace("unspecified", "bottomleft")
    return found


def _corners(thing: Any, alignments: dict[int, str]) -> Points:
    """An object's outline round its own position. Points and text have none."""
    if isinstance(thing, (tiled_object.Polygon, tiled_object.Polyline)):
        return [(x, y) for x, y in thing.points]
    width, height = thing.size
    if not width or not height or isinstance(thing, tiled_object.Text):
        return []
    if isinstance(thing, tiled_object.Ellipse):
        angles = [math.tau * side / _ELLIPSE_SIDES for side in range(_ELLIPSE_SIDES)]
        return [((1 + math.cos(a)) * width / 2, (1 + math.sin(a)) * height / 2) for a in angles]
    x = y = 0.0
    if isinstance(thing, tiled_object.Tile):
        first = max((gid for gid in alignments if gid <= thing.gid & _TILE_ID), default=0)
        anchor = alignments.get(first, "bottomleft")
        x = 0.0 if "left" in anchor else -width if "right" in anchor else -width / 2
        y = 0.0 if "top" in anchor else -height if "bottom" in anchor else -height / 2
    return _rectangle(x, y, x + width, y + height)
