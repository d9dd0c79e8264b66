"""Turns the keyboard and the mouse into `Controls`."""

from __future__ import annotations

import math

import raylib as rl

import tickwire as tw
from tickwire.arena.records import MAX_PITCH, UP, Controls, facing

MOUSE_TURN = 0.0022  # radians a pixel
KEY_TURN = 2.2  # radians a second
SETTLING_FRAMES = 3  # capturing the mouse reports a jump

HELP = (
    "WASD move    Space jump    C crouch    Click or F fire    "
    "Right click or E rocket    R reload    Tab scores    Esc quit"
)


class Keys:
    """The aim lives here, so that turning never waits for a tick."""

    def __init__(self) -> None:
        self.yaw = self.pitch = 0.0
        self.tapped: list[int] = []  # in this frame, even if they are up again
        self._frames = 0

    def read(self, dt: float) -> Controls:
        """Call it once a frame."""
        self.tapped = list(iter(rl.GetKeyPressed, 0))
        self._turn(dt)
        ahead = facing(self.yaw)
        walk = ahead * self._axis(rl.KEY_W, rl.KEY_S)
        walk += ahead.cross(UP) * self._axis(rl.KEY_D, rl.KEY_A)
        return Controls(
            walk=tw.Vector2(walk.x, walk.z).normalized(),
            yaw=self.yaw,
            pitch=self.pitch,
            crouch=self.down(rl.KEY_C) or self.down(rl.KEY_LEFT_SHIFT),
            jump=self.down(rl.KEY_SPACE),
            fire=self.down(rl.KEY_F) or rl.IsMouseButtonDown(rl.MOUSE_BUTTON_LEFT),
            rocket=self.down(rl.KEY_E) or rl.IsMouseButtonDown(rl.MOUSE_BUTTON_RIGHT),
            reload=self.down(rl.KEY_R),
        )

    def down(self, key: int) -> bool:
        return key in self.tapped or rl.IsKeyDown(key)

    def _axis(self, more: int, less: int) -> int:
        return self.down(more) - self.down(less)

    def _turn(self, dt: float) -> None:
        self._frames += 1
        mouse = rl.GetMouseDelta()
        rate = MOUSE_TURN if self._frames > SETTLING_FRAMES and rl.IsWindowFocused() else 0.0
        left = self._axis(rl.KEY_LEFT, rl.KEY_RIGHT) * KEY_TURN * dt - mouse.x * rate
        up = self._axis(rl.KEY_UP, rl.KEY_DOWN) * KEY_TURN / 2 * dt - mouse.y * rate
        self.yaw = math.remainder(self.yaw + left, math.tau)
        self.pitch = max(-MAX_PITCH, min(MAX_PITCH, self.pitch + up))
