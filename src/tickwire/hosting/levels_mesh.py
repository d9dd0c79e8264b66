"""Reads OBJ, glTF and GLB files through trimesh."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import trimesh

from tickwire.geometry.level import Level
from tickwire.geometry.parts import check_face_count


def read_mesh(file: Path, columns: list[tuple[int, float]]) -> Level:
    """Every mesh in the file's scene, where the scene puts it, as one part."""
    try:
        if file.suffix.lower() == ".gltf":
            json.loads(file.read_bytes())  # given bad JSON, trimesh looks for another file
        scene: Any = trimesh.load_scene(file, process=False, skip_materials=True)
    except ValueError as error:
        raise ValueError(f"it is damaged ({error})") from error
    nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
    placed = [(matrix, scene.geometry[name]) for matrix, name in nodes]
    meshes = [(matrix, mesh) for matrix, mesh in placed if isinstance(mesh, trimesh.Trimesh)]
    check_face_count(sum(len(mesh.faces) for _, mesh in meshes))
    triangles = []
    for matrix, mesh in meshes:
        points = trimesh.transform_points(mesh.vertices, matrix)
        points = points[:, [axis for axis, _ in columns]] * [factor for _, factor in columns]
        corners = points[mesh.faces]
        if sum(factor < 0 for _, factor in columns) % 2 != _swaps(columns) % 2:
            corners = corners[:, ::-1]  # a mirror would turn the faces inside out for drawing
        triangles += corners.tolist()
    # Sorted, so that the fingerprint does not depend on the order in which trimesh lists meshes.
    level = Level.triangles(sorted(triangles))
    if not level._geometry.trees:
        raise ValueError("it holds no triangles with any area; export plain, uncompressed meshes")
    return level


def _swaps(columns: list[tuple[int, float]]) -> int:
    a, b, c = (axis for axis, _ in columns)
    return (a > b) + (a > c) + (b > c)
