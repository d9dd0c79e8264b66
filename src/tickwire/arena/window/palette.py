"""The window's colours, as red, green, blue and alpha."""

from __future__ import annotations

Colour = tuple[int, int, int, int]

WHITE: Colour = (255, 255, 255, 255)
GREY: Colour = (176, 187, 204, 255)
DARK: Colour = (44, 50, 64, 255)
PANEL: Colour = (12, 17, 28, 185)
RED: Colour = (255, 92, 82, 255)
GREEN: Colour = (110, 226, 140, 255)
GOLD: Colour = (255, 208, 92, 255)
ORANGE: Colour = (255, 146, 52, 255)
CYAN: Colour = (84, 220, 255, 255)
ZENITH: Colour = (52, 108, 190, 255)
HORIZON: Colour = (206, 222, 238, 255)

PARTS: dict[str, Colour] = {
    "floor": (150, 152, 158, 255),
    "wall": (112, 130, 160, 255),
    "keep": (214, 200, 176, 255),
    "tower": (196, 88, 72, 255),
    "balcony": (214, 200, 176, 255),
    "pillar": (214, 200, 176, 255),
    "ramp": (232, 164, 82, 255),
    "stairs": (232, 164, 82, 255),
    "barrier": (82, 150, 156, 255),
    "screen": (82, 150, 156, 255),
    "crate": (176, 124, 82, 255),
    "platform": (250, 220, 70, 255),
}
"""By the name of a part of the level. Other parts are not drawn."""

_FIGHTERS: tuple[Colour, ...] = (
    (255, 84, 84, 255),
    (84, 160, 255, 255),
    (120, 230, 90, 255),
    (255, 120, 220, 255),
    (255, 220, 60, 255),
    (60, 235, 220, 255),
    (180, 130, 255, 255),
    (255, 150, 50, 255),
)


def fighter_colour(number: int) -> Colour:
    """The colour for a score's `colour`."""
    return _FIGHTERS[number % len(_FIGHTERS)]


def fade(colour: Colour, share: float) -> Colour:
    """The colour at a share of its opacity."""
    return (*colour[:3], round(colour[3] * min(1.0, max(0.0, share))))
