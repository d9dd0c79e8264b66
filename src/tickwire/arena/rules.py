"""The arena's game: damage, death, respawning and the score, which only the server decides."""

from __future__ import annotations

import math
from itertools import count

import tickwire as tw
from tickwire.arena.bots import Brain
from tickwire.arena.records import (
    HEALTH,
    KNOCKBACK,
    MAGAZINE,
    Blast,
    Controls,
    Fighter,
    Hurt,
    Kill,
    Rocket,
    Score,
    Shot,
    Splash,
    Switches,
    Verdict,
    Victory,
)
from tickwire.arena.yard import LEVEL, SPAWNS

BODY_DAMAGE = 17
HEAD_DAMAGE = 45
BLAST_DAMAGE = 70
KILL_HEALS = 35
RESPAWN_SECONDS = 2.5
SHIELD_SECONDS = 1.5
KILLS_TO_WIN = 20
MAX_NAME = 16
MAX_PLAYERS = 32


class Arena(tw.Game[Fighter]):
    """Free-for-all. The first to `KILLS_TO_WIN` wins, and the scores start again."""

    types = (
        *(Controls, Fighter, Rocket, Score),
        *(Shot, Verdict, Blast, Splash, Hurt, Kill, Victory, Switches),
    )
    settings = tw.Settings(max_players=MAX_PLAYERS, max_spectators=8)
    level = LEVEL
    allow_hit = tw.dodge_wins(lambda fighter: fighter.shielded)

    def on_join(self, world: tw.World, peer: tw.Peer) -> None:
        fighter = world.spawn(Fighter(), owner=peer)
        self._respawn(world, fighter)
        taken = {score.colour for score in world.all(Score)}
        colour = next(each for each in count() if each not in taken)
        name = peer.name.strip()[:MAX_NAME] or f"player {peer.id}"
        world.spawn(Score(fighter=fighter.id, name=name, colour=colour))

    def on_leave(self, world: tw.World, peer: tw.Peer) -> None:
        for score in world.all(Score):
            fighter = world.get(score.fighter, Fighter)
            if fighter is None or fighter.owner == peer:
                world.despawn(score)

    def on_message(self, world: tw.World, peer: tw.Peer, message: tw.Event) -> None:
        if isinstance(message, Switches):
            world.configure(
                peer,
                prediction=message.prediction,
                reconciliation=message.reconciliation,
                interpolation=message.interpolation,
                rewind="view" if message.compensation else "off",
            )

    def on_event(self, world: tw.World, event: tw.Event) -> None:
        if isinstance(event, Shot) and (shooter := world.get(event.source, Fighter)):
            verdict = Verdict(
                number=event.number, end=event.end, target=event.target, head=event.head
            )
            world.emit(verdict, to=shooter.owner)
            if victim := world.get(event.target, Fighter):
                damage = HEAD_DAMAGE if event.head else BODY_DAMAGE
                self._hurt(world, victim, damage, Kill(killer=shooter.id, head=event.head))
        elif isinstance(event, Splash) and (victim := world.get(event.target, Fighter)):
            victim.velocity += event.push * KNOCKBACK
            damage = round(BLAST_DAMAGE * event.push.length())
            self._hurt(world, victim, damage, Kill(killer=event.attacker, rocket=True))

    def on_tick(self, world: tw.World) -> None:
        for fighter in world.all(Fighter):
            if not fighter.health and world.tick >= fighter.until:
                self._respawn(world, fighter)
            elif fighter.shielded and world.tick >= fighter.until:
                fighter.shielded = False
        if world.tick % round(1 / world.dt) == 0:
            for score in world.all(Score):
                player = world.get(score.fighter, Fighter)
                if player and player.owner:
                    score.ping = round(player.owner.rtt * 1000)

    def bot(self, frame: tw.Frame[Fighter], bot: tw.Bot) -> Controls:
        if "brain" not in bot.memory:
            bot.memory["brain"] = Brain(bot)
        brain: Brain = bot.memory["brain"]
        return brain.play(frame)

    def _hurt(self, world: tw.World, victim: Fighter, damage: int, kill: Kill) -> None:
        """Takes health, and announces `kill` if that was the last of it."""
        if not victim.health:
            return
        victim.health = max(0, victim.health - damage)
        world.emit(Hurt(attacker=kill.killer), to=victim.owner)
        if victim.health:
            return
        victim.snap()
        victim.until = world.tick + round(RESPAWN_SECONDS / world.dt)
        kill.victim = victim.id
        world.emit(kill)
        killer = world.get(kill.killer, Fighter)
        if killer and killer.health:
            killer.health = min(HEALTH, killer.health + KILL_HEALS)
        _keep_score(world, kill)

    def _respawn(self, world: tw.World, fighter: Fighter) -> None:
        """Starts a life at one of the spawn points that are furthest from everyone."""
        others = [each.position for each in world.all(Fighter) if each is not fighter]
        by_room = sorted(SPAWNS, key=lambda spot: min(map(spot.distance_to, others), default=0))
        spot = world.random.choice(by_room[-3:])
        fighter.position, fighter.velocity, fighter.platform = spot, (0, 0, 0), 0
        fighter.yaw, fighter.pitch = math.atan2(-spot.x, -spot.z), 0
        fighter.health, fighter.ammo, fighter.reloaded = HEALTH, MAGAZINE, 0
        fighter.shielded = True
        fighter.snap()
        fighter.until = world.tick + round(SHIELD_SECONDS / world.dt)


def _keep_score(world: tw.World, kill: Kill) -> None:
    scores = world.all(Score)
    for score in scores:
        score.kills += score.fighter == kill.killer
        score.deaths += score.fighter == kill.victim
    if any(score.kills >= KILLS_TO_WIN for score in scores):
        world.emit(Victory(winner=kill.killer))
        for score in scores:
            score.kills = score.deaths = 0
