"""Asks what the display can do, since raylib may crash on opening a window where it cannot."""

from __future__ import annotations

from typing import Any

import raylib as rl

# GLFW's window hints: hidden, with OpenGL 3.3 in its forward-compatible core profile.
_HINTS = {0x20004: 0, 0x22002: 3, 0x22003: 3, 0x22006: 1, 0x22008: 0x32001}
_GL_RENDERER = 0x1F01
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class NoWindow(Exception):
    """The arena cannot be shown here."""


def renderer() -> str:
    """The name of what would draw the window."""
    if not rl.glfwInit():
        raise NoWindow("there is no display")
    try:
        for hint, value in _HINTS.items():
            rl.glfwWindowHint(hint, value)
        window = rl.glfwCreateWindow(16, 16, b"", rl.ffi.NULL, rl.ffi.NULL)
        if not window:
            raise NoWindow("the display has no OpenGL 3.3")
        rl.glfwMakeContextCurrent(window)
        address = rl.glfwGetProcAddress(b"glGetString")
        get_string: Any = rl.ffi.cast("const char *(__stdcall *)(unsigned)", address)
        name: Any = rl.ffi.string(get_string(_GL_RENDERER))
        return str(name.decode(errors="replace"))
    finally:
        rl.glfwTerminate()


def is_software(name: str) -> bool:
    """Whether a renderer runs on the CPU."""
    return any(word in name.lower() for word in _SOFTWARE)
