"""A first-person shooter in a yard with drones, in Ursina's axes: x right, y up, z ahead."""

import math
from pathlib import Path

import tickwire as tw

MOVER = tw.Mover(radius=0.4, height=1.8, speed=7)
EYE = 1.6  # metres above the feet
RELOAD = 0.2  # seconds
DRONES = 4


def heading(yaw: float, pitch: float = 0.0) -> tw.Vector3:
    """Where Ursina faces with these angles. Yaw turns right, and pitch looks down."""
    level = math.cos(pitch)
    return tw.Vector3(math.sin(yaw) * level, -math.sin(pitch), math.cos(yaw) * level)


def starting_place(world: tw.World) -> tw.Vector3:
    return tw.Vector3(world.random.uniform(-10, 10), 0, -13)


class Controls(tw.Input):
    walk: tw.Vector2 = tw.vector(step=0.01, max_length=1)  # right, ahead
    yaw: float = tw.angle()
    pitch: float = tw.angle()
    jump: bool = tw.press()
    fire: bool = tw.press()


class Shot(tw.Event):
    end: tw.Vector3 = tw.vector(step=0.01)
    target: tw.Id | None = None
    head: bool = False


class Player(tw.State):
    radius = 0.4
    position: tw.Vector3 = tw.vector(step=0.01)  # the feet
    velocity: tw.Vector3 = tw.vector(step=0.01, owner_only=True)
    grounded: bool = False
    yaw: float = tw.angle()
    health: int = 100
    score: int = 0
    cooldown: int = tw.integer(0, 255, owner_only=True)  # ticks

    def step(self, controls: Controls, tick: tw.Tick) -> None:
        self.yaw = controls.yaw
        right, ahead = controls.walk
        walk = heading(self.yaw + math.pi / 2) * right + heading(self.yaw) * ahead
        MOVER.move(self, tick, walk=walk, jump=controls.jump)
        self.cooldown = max(0, self.cooldown - 1)
        if controls.fire and not self.cooldown:
            self.cooldown = round(RELOAD / tick.dt)
            hit = tick.seen.raycast(tick.seen.me.eye(), heading(self.yaw, controls.pitch), 80)
            tick.emit(Shot(end=hit.point, target=hit.target, head=hit.part == "head"))

    def eye(self) -> tw.Vector3:
        return self.position + (0, EYE, 0)

    def hitboxes(self) -> list[tw.Shape]:
        knees, chest = self.position + (0, 0.4, 0), self.position + (0, 1, 0)
        return [tw.Ball(self.eye(), 0.25, name="head"), tw.Capsule(knees, chest, self.radius)]


class Drone(tw.State):
    """Something to shoot at. It has no owner and no `step`: the server flies it."""

    radius = 0.5
    position: tw.Vector3 = tw.vector(step=0.01)


class Shooter(tw.Game[Player]):
    types = Controls, Shot, Player, Drone
    # Ursina mirrors x when it imports an OBJ, so the level must do the same.
    level = tw.load_level(Path(__file__).with_name("yard.obj"), axes="-x y z")

    def on_join(self, world: tw.World, peer: tw.Peer) -> None:
        world.spawn(Player(position=starting_place(world)), owner=peer)

    def on_event(self, world: tw.World, event: tw.Event) -> None:
        if not isinstance(event, Shot) or not (shooter := world.get(event.source, Player)):
            return
        if drone := world.get(event.target, Drone):
            world.despawn(drone)
            shooter.score += 1
        elif victim := world.get(event.target, Player):
            victim.health -= 50 if event.head else 25
            if victim.health <= 0:
                victim.health, victim.position = 100, starting_place(world)
                victim.snap()
                shooter.score += 5

    def on_tick(self, world: tw.World) -> None:
        if len(world.all(Drone)) < DRONES:
            world.spawn(Drone())
        for drone in world.all(Drone):
            turn = world.tick * world.dt * 0.4 + drone.id  # each has its own place in the circle
            drone.position = heading(turn) * 9 + (0, 3.5 + math.sin(3 * turn), 3)
