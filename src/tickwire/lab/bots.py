"""Plays a client with the game's `bot`, or, for a game without one, plausibly at random."""

from __future__ import annotations

import math
from random import Random
from typing import Any

from tickwire.client.client import Client
from tickwire.geometry.vectors import Quaternion, as_vector
from tickwire.model.field import Field
from tickwire.model.game import Bot, Game
from tickwire.model.kinds import ANGLE, BOOL, INTEGER, MAX_STEPS, NUMBER, ROTATION, VECTOR
from tickwire.model.protocols import Frame
from tickwire.model.records import Input, State

PRESSES_PER_SECOND = 2.0
HOLD = (0.3, 1.5)  # seconds between changes of mind
AIM_SPREAD = 1.5  # radii
STRAY = 30  # radii from its target at which it turns back


class Driver:
    """One bot at one client. It needs only the time, so it also runs in real time."""

    def __init__(self, game: Game[Any], client: Client[Any], seed: int | str, now: float) -> None:
        self.client = client
        self.frame: Frame[Any] | None = None
        self._game = game
        self._bot = Bot(Random(seed), client.send)
        self._random = RandomPlayer(client._schema.input.cls, self._bot)
        self._start = now

    def play(self, now: float) -> None:
        """Decides on the last frame, and runs the next."""
        bot, move = self._bot, None
        bot.dt, bot.time = now - self._start - bot.time, now - self._start
        if self.frame is not None and not self.frame.status.ended:
            move = self._game.bot(self.frame, bot)
            if move is None:
                move = self._random.move(self.frame)
        self.frame = self.client.update(move)


class RandomPlayer:
    """Holds each control for a while, turns smoothly, and taps each press now and then.

    In a 2D game it also aims near someone and stays close to them, so that there are hits.
    """

    def __init__(self, cls: type[Input], bot: Bot) -> None:
        self._move = cls()
        self._bot = bot
        self._random = bot.random
        self._until = dict.fromkeys([field.name for field in cls._fields], 0.0)
        self._turn: dict[str, float] = {}
        self._target: int | None = None

    def move(self, frame: Frame[Any]) -> Input:
        """The input for the next frame."""
        way, radius = self._to_target(frame)
        for field in type(self._move)._fields:
            value = getattr(self._move, field.name)
            if field.press:
                value = self._random.random() < PRESSES_PER_SECOND * self._bot.dt
            elif self._bot.time >= self._until[field.name]:
                self._until[field.name] = self._bot.time + self._random.uniform(*HOLD)
                value = self._choose(field, value, way, radius)
            elif field.kind == ANGLE and way is not None and len(self._turn) == 1:
                miss = math.sin(self._bot.time * 7) * AIM_SPREAD * radius
                value = math.atan2(way.y, way.x) + math.atan2(miss, way.length())
            elif field.kind == ANGLE:
                value += self._turn[field.name] * self._bot.dt
            setattr(self._move, field.name, value)
        return self._move

    def _to_target(self, frame: Frame[Any]) -> tuple[Any, float]:
        """The way to a hittable state in 2D, and its radius."""
        if len(getattr(frame.me, "position", ())) != 2:
            return None, 0.0
        target: Any = frame.get(self._target, State)
        if target is None or self._random.random() < self._bot.dt / 3:
            others = [each for each in frame.all(State) if each.radius and each is not frame.me]
            target = self._random.choice(others) if others else None
        if target is None or frame.me is None or len(target.position) != 2:
            return None, 0.0
        self._target = target.id
        return target.position - frame.me.position, target.radius

    def _choose(self, field: Field, value: Any, way: Any, radius: float) -> Any:
        random = self._random
        if field.kind == VECTOR:
            heading = as_vector([random.gauss(0, 1) for _ in range(field.size)]).normalized()
            if way is not None and field.size == 2 and way.length() > STRAY * radius:
                heading = (heading + way.normalized()).normalized()
            return heading * (field.max_length or 1) * (random.random() > 0.15)
        if field.kind == ANGLE:
            self._turn[field.name] = random.uniform(-2, 2)
        elif field.kind == ROTATION:
            return Quaternion.about([random.gauss(0, 1) for _ in range(3)], random.uniform(0, 3))
        elif field.kind == NUMBER:
            low = field.low / field.scale if field.low > -MAX_STEPS else -1
            return random.uniform(low, field.high / field.scale if field.high < MAX_STEPS else 1)
        elif field.kind == INTEGER:
            return random.randint(field.low, field.high)
        elif field.kind == BOOL:
            return random.random() < 0.35
        elif field.cls.members:
            return random.choice(field.cls.members)
        elif field.cls.form in ("int", "float"):
            return random.randint(-1, 1)
        return value
