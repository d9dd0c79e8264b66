"""Draws fighters, rockets, and the rifle in the player's hands."""

from __future__ import annotations

import math

import raylib as rl

import tickwire as tw
from tickwire.arena.records import MOVER, UP, Fighter, Rocket
from tickwire.arena.window.palette import CYAN, DARK, GREY, ORANGE, Colour, fade
from tickwire.arena.window.stage import Stage, placed

STRIDE = 1.9  # radians of a leg's cycle for each metre
HELD_SCALE = 0.3  # small and near, so that the rifle never pokes through a wall


class Figures:
    """Remembers how far each fighter has walked, to swing their legs."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._gaits: dict[tw.Id, tuple[tw.Vector3, float, float]] = {}  # position, phase, vigour

    def advance(self, frame: tw.Frame[Fighter], dt: float) -> None:
        """Takes a new frame."""
        offsets = [tw.Vector3(), *(part.offset for part in frame.level.parts if part.moving)]
        gaits = {}
        for fighter in frame.all(Fighter):
            here = fighter.position - offsets[min(fighter.platform, len(offsets) - 1)]
            there, phase, vigour = self._gaits.get(fighter.id, (here, 0.0, 0.0))
            walked = min(math.hypot(here.x - there.x, here.z - there.z), MOVER.speed * dt)
            vigour += (walked / (MOVER.speed * dt) - vigour) * min(1, 12 * dt)
            gaits[fighter.id] = (here, phase + walked * STRIDE, vigour)
        self._gaits = gaits

    def draw_fighter(self, fighter: Fighter, colour: Colour) -> None:
        """A figure that fills the fighter's hitboxes."""
        stage, eye = self._stage, fighter.eye().y - fighter.position.y
        hip = eye * 0.42
        with placed(fighter.position, fighter.yaw):
            chest = (eye - 0.2 - hip) / 2 + 0.08
            stage.ball((0, eye - 0.18 - chest, 0), (0.35, chest, 0.28), colour)
            stage.box((0, eye - 0.5, -0.25), (0.36, 0.4, 0.18), DARK)
            for side in (1, -1):
                stage.ball((side * 0.28, eye - 0.38, 0), (0.13, 0.13, 0.15), GREY)
                with placed((side * 0.17, hip, 0), pitch=side * 0.65 * self._swing(fighter)):
                    stage.box((0, -hip * 0.4, 0), (0.2, hip, 0.22), DARK)
                    stage.box((0, 0.08 - hip, 0.04), (0.23, 0.16, 0.34), colour)
            with placed((0, eye, 0), pitch=fighter.pitch):
                stage.ball((0, 0, 0), (0.24, 0.24, 0.24), colour)
                stage.ball((0, 0.01, 0.11), (0.2, 0.1, 0.16), DARK)
            with placed((-0.24, eye - 0.45, 0.25), pitch=fighter.pitch):
                stage.box((0, 0, 0.05), (0.11, 0.17, 0.55), DARK)
                stage.box((0, 0.02, 0.45), (0.05, 0.05, 0.3), GREY)

    def draw_aura(self, fighter: Fighter, level: tw.Level) -> None:
        """What is translucent about a fighter: their shadow, and any shield."""
        ground = level.raycast(fighter.position + UP * 0.3, -UP, 10)
        if ground.blocked:
            top = ground.point + ground.normal * 0.02
            rl.DrawCylinderEx(ground.point, top, 0.45, 0.45, 14, (0, 0, 10, 70))
        if fighter.shielded:
            self._stage.ball(fighter.position + UP * 0.95, (0.7, 1.1, 0.7), fade(CYAN, 0.3))

    def draw_rocket(self, rocket: Rocket) -> None:
        x, y, z = rocket.direction
        with placed(rocket.position, math.atan2(x, z), math.atan2(y, math.hypot(x, z))):
            self._stage.ball((0, 0, -0.15), (0.09, 0.09, 0.3), DARK)
            self._stage.box((0, 0, -0.38), (0.3, 0.02, 0.12), ORANGE)

    def draw_held(self, me: Fighter, colour: Colour, kick: float, dip: float) -> None:
        """The player's own rifle, placed at their eye. `kick` and `dip` run from 0 to 1."""
        box, swing = self._stage.box, self._swing(me)
        rl.rlScalef(HELD_SCALE, HELD_SCALE, HELD_SCALE)
        grip = (-0.3 + 0.012 * swing, -0.3 - 0.01 * abs(swing) - 0.1 * dip, 0.72 - 0.05 * kick)
        with placed(grip, 0.04 + 0.5 * dip, 0.03 + 0.05 * kick - 0.35 * dip):
            box((0, 0, 0), (0.085, 0.11, 0.5), (78, 86, 104, 255))
            box((0, 0.005, 0.14), (0.1, 0.07, 0.26), colour)
            box((0, 0.062, 0), (0.035, 0.016, 0.44), DARK)
            box((0, 0.082, 0.2), (0.01, 0.03, 0.015), GREY)
            box((0, 0.02, 0.38), (0.03, 0.03, 0.28), GREY)
            box((0, 0.02, 0.52), (0.045, 0.045, 0.06), DARK)
            box((0, -0.055, 0.3), (0.065, 0.06, 0.22), DARK)
            box((0, -0.12 - 0.2 * dip, 0.04), (0.05, 0.16, 0.09), DARK)

    def _swing(self, fighter: Fighter) -> float:
        _, phase, vigour = self._gaits[fighter.id]
        return math.sin(phase) * vigour
