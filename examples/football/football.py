"""Football from above, in pixels. Players are predicted; pymunk moves the ball on the server."""

from typing import Any

import pymunk

import tickwire as tw

PITCH = [
    "########################",
    "########################",
    "##....................##",
    "##....................##",
    "##....................##",
    "##....................##",
    "#......................#",
    "#......................#",
    "#......................#",
    "##....................##",
    "##....................##",
    "##....................##",
    "##....................##",
    "########################",
]
TILE = 40
CENTRE = tw.Vector2(480, 300)
GOAL_LINE = 400  # from the centre
MOVER = tw.Mover(radius=16, speed=220, acceleration=1400, gravity=0)
REACH = 36  # from a player's centre to the ball's edge
KICK_SPEED = 650
RELOAD = 0.3  # seconds


class Move(tw.Input):
    run: tw.Vector2 = tw.vector(step=0.01, max_length=1)
    kick: bool = tw.press()


class Kick(tw.Event):
    direction: tw.Vector2 = tw.vector(step=0.01, max_length=1)


class Ball(tw.State):
    radius = 11
    position: tw.Vector2 = tw.vector(step=0.1)


class Score(tw.State):
    goals: tuple[int, int] = (0, 0)


class Player(tw.State):
    radius = MOVER.radius
    position: tw.Vector2 = tw.vector(step=0.1)
    velocity: tw.Vector2 = tw.vector(step=0.1, owner_only=True)
    grounded: bool = True
    team: int = tw.integer(0, 1)  # team 0 defends the left goal
    cooldown: int = tw.integer(0, 255, owner_only=True)  # ticks

    def step(self, move: Move, tick: tw.Tick) -> None:
        MOVER.move(self, tick, walk=move.run)
        self.cooldown = max(0, self.cooldown - 1)
        if move.kick and not self.cooldown:
            # A kick is judged against the ball as this player saw it.
            feet = tick.seen.me.position
            for ball in tick.seen.all(Ball):
                if feet.distance_to(ball.position) < REACH + ball.radius:
                    self.cooldown = round(RELOAD / tick.dt)
                    tick.emit(Kick(direction=(ball.position - feet).normalized()))

    def line_up(self, world: tw.World) -> None:
        self.position = CENTRE + (200 if self.team else -200, world.random.uniform(-60, 60))
        self.snap()


class Football(tw.Game[Player]):
    types = Move, Kick, Ball, Score, Player
    level = tw.Level.tiles(PITCH, TILE)

    def on_start(self, world: tw.World) -> None:
        # Hooks run on the server alone, so no client has a space.
        self.space = pymunk.Space()
        self.space.damping = 0.45
        for corners in self.level.parts[0].polygons:
            wall = pymunk.Poly(self.space.static_body, corners)
            wall.elasticity = 1
            self.space.add(wall)
        self.bodies: dict[tw.Peer | None, pymunk.Body] = {}
        self.score = world.spawn(Score())
        self.ball = world.spawn(Ball(position=CENTRE))
        self.ball_body = self.add_disc(Ball.radius, mass=1, elasticity=0.8)
        self.ball_body.position = CENTRE

    def on_join(self, world: tw.World, peer: tw.Peer) -> None:
        teams = [player.team for player in world.all(Player)]
        world.spawn(Player(team=min(0, 1, key=teams.count)), owner=peer).line_up(world)
        self.bodies[peer] = self.add_disc(Player.radius, mass=5, elasticity=0.4)

    def on_leave(self, world: tw.World, peer: tw.Peer) -> None:
        body = self.bodies.pop(peer)
        self.space.remove(body, *body.shapes)

    def on_event(self, world: tw.World, event: tw.Event) -> None:
        if isinstance(event, Kick):
            self.ball_body.velocity = event.direction * KICK_SPEED

    def on_tick(self, world: tw.World) -> None:
        # Players push the ball, but nothing pushes them back, so their prediction stays exact.
        for player in world.all(Player):
            body = self.bodies[player.owner]
            body.position, body.velocity = player.position, player.velocity
        self.space.step(world.dt)
        self.ball.position = self.ball_body.position
        if abs(self.ball.position.x - CENTRE.x) > GOAL_LINE + Ball.radius:
            self.award_goal(world)

    def award_goal(self, world: tw.World) -> None:
        left, right = self.score.goals
        self.score.goals = (
            (left + 1, right) if self.ball.position.x > CENTRE.x else (left, right + 1)
        )
        self.ball.position = self.ball_body.position = CENTRE
        self.ball_body.velocity = (0, 0)
        self.ball.snap()
        for player in world.all(Player):
            player.line_up(world)

    def add_disc(self, radius: float, mass: float, elasticity: float) -> pymunk.Body:
        body = pymunk.Body(mass, float("inf"))
        shape = pymunk.Circle(body, radius)
        shape.elasticity = elasticity
        self.space.add(body, shape)
        return body

    def bot(self, frame: tw.Frame[Any], bot: tw.Bot) -> Move:
        """Gets behind the ball, and kicks it at the far goal."""
        if not frame.me or not (balls := frame.all(Ball)):
            return Move()
        goal = CENTRE + (-GOAL_LINE if frame.me.team else GOAL_LINE, 0)
        to_goal = (goal - balls[0].position).normalized()
        to_ball = balls[0].position - frame.me.position
        lined_up = to_ball.normalized().dot(to_goal) > 0.8
        return Move(run=to_ball - to_goal * 30, kick=lined_up or bot.random.random() < bot.dt)
