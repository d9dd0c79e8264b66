"""Chooses between the compiled kernels and their Python source, before any is imported.

A kernel is a `.py` file with a `.pxd` beside it. Compiled kernels call one another through C, so
either all of them are compiled or none is.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from types import ModuleType


class _SourceFinder:
    """Finds this package's `.py` files, where Python would prefer an extension module."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith("tickwire."):
            for folder in path or ():
                source = os.path.join(folder, name.rpartition(".")[2] + ".py")
                if os.path.isfile(source):
                    return spec_from_file_location(name, source)
        return None


def _is_compiled(name: str) -> bool:
    spec = find_spec(name)
    return spec is not None and (spec.origin or "").endswith(tuple(EXTENSION_SUFFIXES))


if os.environ.get("TICKWIRE_PURE", "") not in ("", "0"):
    sys.meta_path.insert(0, _SourceFinder)

COMPILED: bool = _is_compiled("tickwire.geometry.vectors")
