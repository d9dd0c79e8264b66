"""A race for gems in a Tiled map, in pixels with y down. A switch opens the vault for a while."""

from pathlib import Path

import tickwire as tw

MAP = Path(__file__).with_name("cave.tmx")
MOVER = tw.Mover(
    radius=9, height=28, speed=210, air_acceleration=1500, gravity=1500, jump_speed=520, up=(0, -1)
)
START = (150, 480)
REACH = 22  # pixels from a runner's middle to a gem or a switch
GATE_TIME = 6  # seconds
REGROW_TIME = 20  # seconds


def spots(layer: str) -> list[tw.Vector2]:
    """The centre of each shape in one of the map's layers."""
    shapes = tw.load_level(MAP, layers=[layer]).parts[0].polygons
    return [sum(corners, tw.Vector2()) / len(corners) for corners in shapes]


SWITCHES = spots("switches")


class Keys(tw.Input):
    run: int = tw.integer(-1, 1)
    jump: bool = tw.press()


class Runner(tw.State):
    position: tw.Vector2 = tw.vector(step=0.1)  # the feet
    velocity: tw.Vector2 = tw.vector(step=0.1, owner_only=True)
    grounded: bool = False
    platform: int = tw.platform()  # so that others see a rider steady on the lift
    facing: int = tw.integer(-1, 1, default=1)
    gems: int = 0

    def step(self, keys: Keys, tick: tw.Tick) -> None:
        MOVER.move(self, tick, walk=keys.run, jump=keys.jump)
        self.facing = keys.run or self.facing

    def touches(self, point: tw.Vector2) -> bool:
        return (self.position - (0, 14)).distance_to(point) < REACH


class Gem(tw.State):
    position: tw.Vector2 = tw.vector(step=1)
    taken: bool = False


class Platformer(tw.Game[Runner]):
    types = Keys, Runner, Gem
    level = tw.Level(
        tw.load_level(MAP, layers=["ground", "slopes"]),
        tw.load_level(MAP, layers=["lift"]).as_platform([(0, 0), (0, -288)], 7, pause=1),
        tw.load_level(MAP, layers=["gate"]).as_door("gate"),
    )

    def on_start(self, world: tw.World) -> None:
        # Only the server needs these times, so they live here and are never sent.
        self.shut_at = 0.0
        self.regrow_at = {world.spawn(Gem(position=spot)).id: 0.0 for spot in spots("gems")}

    def on_join(self, world: tw.World, peer: tw.Peer) -> None:
        world.spawn(Runner(position=START), owner=peer)

    def on_tick(self, world: tw.World) -> None:
        now = world.tick * world.dt
        for runner in world.all(Runner):
            if any(runner.touches(switch) for switch in SWITCHES):
                self.shut_at = now + GATE_TIME
            for gem in world.all(Gem):
                if now >= self.regrow_at[gem.id] and runner.touches(gem.position):
                    self.regrow_at[gem.id] = now + REGROW_TIME
                    runner.gems += 1
        for gem in world.all(Gem):
            gem.taken = now < self.regrow_at[gem.id]
        world.set_door("gate", open=now < self.shut_at)
