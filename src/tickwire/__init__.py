"""Server-authoritative game netcode: prediction, interpolation and lag-compensated hits."""

from tickwire._kernels import COMPILED  # isort: skip
from tickwire.geometry.vectors import Quaternion, Vector2, Vector3

__all__ = ["COMPILED", "Quaternion", "Vector2", "Vector3"]
