"""How a bot plays. It knows only what its frames show, and casts most rays a few times a second."""

from __future__ import annotations

import math

import tickwire as tw
from tickwire.arena.records import HEALTH, MAGAZINE, UP, Controls, Fighter, facing
from tickwire.arena.yard import DECK, ROUTES

NAMES = ("Jitter", "Lerp", "Ack", "Ping", "Delta", "Tick", "Burst", "Rewind")

THINK_SECONDS = 0.2
REACTION_SECONDS = (0.3, 0.6)
SIGHT = 32.0
FIELD_OF_VIEW = 0.2  # the cosine beyond which an enemy is noticed only from nearby
EARSHOT = 9.0
TURN_RATE = 18.0  # the share of its aim's error that it takes out in a second
MAX_TURN = 6.0  # radians a second
WOBBLE = 0.75  # metres, at the target
HUNTING = 0.6  # the chance that, with nobody in sight, it turns towards someone
ARRIVED = 0.8
PATIENCE = 6.0  # seconds in which to reach a place

Frame = tw.Frame[Fighter]


class Brain:
    """Roams the routes, fights whoever it sees, and makes for cover when hurt or reloading."""

    def __init__(self, bot: tw.Bot) -> None:
        self._bot = bot
        self._random = bot.random
        self._controls = Controls()
        self._phase = bot.random.uniform(0, 100)
        self._think_at = self._fire_at = self._give_up_at = 0.0
        self._goal: tw.Vector3 | None = None
        self._came_from: tw.Vector3 | None = None
        self._target: tw.Id | None = None
        self._threat: tw.Vector3 | None = None  # where the last enemy was seen
        self._strafe = 0.0
        self._rocket = False  # whether it is lining one up

    def play(self, frame: Frame) -> Controls:
        """The input for the next frame."""
        me, controls = frame.me, self._controls
        controls.jump = controls.fire = controls.rocket = controls.reload = False
        if me is None or not me.health:
            self._goal = self._target = self._threat = None
            return controls
        if self._bot.time >= self._think_at:
            self._think_at = self._bot.time + THINK_SECONDS * self._random.uniform(0.7, 1.3)
            self._think(frame, me)
        way = self._walk(frame, me)
        if target := frame.get(self._target, Fighter):
            self._fight(me, target)
        elif way:
            self._turn(way)
        return controls

    def _think(self, frame: Frame, me: Fighter) -> None:
        random, controls = self._random, self._controls
        target = self._spot(frame, me)
        if target is not None:
            if target.id != self._target:
                self._fire_at = self._bot.time + random.uniform(*REACTION_SECONDS)
            self._threat = target.eye()
            far = me.position.distance_to(target.position) > 5
            self._rocket = far and random.random() < 0.08
            controls.jump = random.random() < 0.06
        self._target = None if target is None else target.id
        controls.reload = target is None and me.ammo < MAGAZINE / 2
        controls.crouch = bool(me.reloaded) and self._sheltered(frame, me.position)
        if target is None or me.position.y > 0.2:
            self._strafe = 0.0
        elif random.random() < 0.4:
            self._strafe = random.choice((-1.2, 0, 1.2))

    def _spot(self, frame: Frame, me: Fighter) -> Fighter | None:
        """Its target if that is still in sight, or else the nearest enemy that is."""
        eye, ahead = me.eye(), facing(self._controls.yaw)
        enemies = _enemies(frame, me)
        enemies.sort(key=lambda each: (each.id != self._target, math.dist(each.position, eye)))
        for enemy in enemies:
            way = enemy.eye() - eye
            distance = way.length()
            noticed = distance < EARSHOT or way.dot(ahead) > FIELD_OF_VIEW * distance
            wanted = noticed and distance < SIGHT and not enemy.shielded
            if wanted and not frame.level.raycast(eye, way, distance).blocked:
                return enemy
        return None

    def _sheltered(self, frame: Frame, place: tw.Vector3) -> bool:
        """Whether someone who crouched there would be hidden from the last enemy."""
        if self._threat is None:
            return False
        way = place + UP - self._threat
        return frame.level.raycast(self._threat, way, way.length()).blocked

    def _walk(self, frame: Frame, me: Fighter) -> tw.Vector3:
        """Heads for its goal, and returns the level direction to it."""
        goal, (x, y, z) = self._goal, me.position
        fallen = goal is not None and goal.y - y > DECK * 0.7
        if goal is None or fallen or self._bot.time > self._give_up_at:
            goal = self._head_for(_nearest_place(frame, me))
        elif math.hypot(goal.x - x, goal.z - z) < ARRIVED:
            goal = self._head_for(self._next_place(frame, me, goal))
        way = tw.Vector3(goal.x - x, 0, goal.z - z).normalized()
        self._controls.walk = way.x - way.z * self._strafe, way.z + way.x * self._strafe
        if goal.y == DECK and me.grounded:
            brink = not frame.level.raycast(me.position + way + UP, -UP, 2).blocked
            if brink:  # it waits for the ferry
                self._controls.walk = 0, 0
                self._give_up_at += self._bot.dt * 0.7
        return way

    def _head_for(self, place: tw.Vector3) -> tw.Vector3:
        self._came_from, self._goal = self._goal, place
        self._give_up_at = self._bot.time + PATIENCE
        return place

    def _next_place(self, frame: Frame, me: Fighter, here: tw.Vector3) -> tw.Vector3:
        places = ROUTES[here]
        if me.reloaded or me.health < HEALTH / 3:
            places = [each for each in places if self._sheltered(frame, each)] or places
        elif self._target is None and self._random.random() < HUNTING:
            prey = min(_enemies(frame, me), key=lambda e: math.dist(e.position, here), default=me)
            places = sorted(places, key=prey.position.distance_to)[:2]
        places = [each for each in places if each != self._came_from] or places
        return self._random.choices(places, [1 + 2 * each.y for each in places])[0]

    def _fight(self, me: Fighter, target: Fighter) -> None:
        time = self._bot.time + self._phase
        wobble = tw.Vector3(math.sin(time * 4.3), 0.7 * math.sin(time * 3.1), math.sin(time * 5.3))
        mark = target.position if self._rocket else target.eye() - UP * 0.45
        error = self._turn(mark + wobble * WOBBLE - me.eye())
        if error < 0.2 and self._bot.time >= self._fire_at and target.health:
            self._controls.rocket = self._rocket and error < 0.1
            self._controls.fire = not self._rocket and time % 1.1 < 0.7  # in bursts

    def _turn(self, way: tw.Vector3) -> float:
        """Turns part of the way to a direction, and returns the angle that there was to turn."""
        controls, dt = self._controls, self._bot.dt
        yaw = math.remainder(math.atan2(way.x, way.z) - controls.yaw, math.tau)
        pitch = math.atan2(way.y, math.hypot(way.x, way.z)) - controls.pitch
        error = math.hypot(yaw, pitch)
        share = min(1.0, dt * min(TURN_RATE, MAX_TURN / (error or 1)))
        controls.yaw += yaw * share
        controls.pitch += pitch * share
        return error


def _enemies(frame: Frame, me: Fighter) -> list[Fighter]:
    return [each for each in frame.all(Fighter) if each.health and each.id != me.id]


def _nearest_place(frame: Frame, me: Fighter) -> tw.Vector3:
    """The nearest place that it can walk or drop to."""
    knee = me.position + UP * 0.5
    places = sorted(ROUTES, key=lambda place: math.dist(place, me.position))
    for place in places:
        way = place - me.position
        if way.y < 1 and not frame.level.raycast(knee, way, way.length()).blocked:
            return place
    return places[0]
