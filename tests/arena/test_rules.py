"""The arena's rules, played through real clients."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from arena_play import Player, Scene

import tickwire as tw
import tickwire.arena
from tickwire.arena import rules
from tickwire.arena.records import (
    HEALTH,
    MAGAZINE,
    RELOAD_SECONDS,
    UP,
    Blast,
    Hurt,
    Kill,
    Rocket,
    Score,
    Shot,
    Switches,
    Verdict,
    Victory,
)
from tickwire.arena.yard import DECK, LEVEL, ROUTES, SPAWNS

IN_THE_OPEN = (-4, 0, 8), (4, 0, 8)


def score_of(player):
    return next(each for each in player.frame.all(Score) if each.fighter == player.frame.me.id)


@pytest.mark.parametrize(
    ("height", "damage"), [(0.9, rules.BODY_DAMAGE), (1.6, rules.HEAD_DAMAGE), (2.0, 0)]
)
def test_a_shot_hurts_by_where_it_lands(height, damage):
    scene = Scene(*IN_THE_OPEN)
    shooter, victim = scene.players
    shooter.aim_at((4, height, 8))
    scene.tap(shooter, "fire")
    scene.run(0.3)
    assert victim.frame.me.health == HEALTH - damage
    assert len(victim.saw(Shot)) == len(shooter.saw(Verdict)) == 1
    assert [hurt.attacker for hurt in victim.saw(Hurt)] == [shooter.true.id] * bool(damage)
    assert not victim.saw(Verdict)


def test_crouching_behind_a_barrier_is_cover():
    scene = Scene((-2, 0, 11), (7, 0, 11))
    shooter, victim = scene.players
    victim.controls.crouch = True
    scene.run(0.4)
    shooter.aim_at(shooter.drawn(victim).eye())
    scene.tap(shooter, "fire")
    victim.controls.crouch = False
    scene.run(0.4)
    assert victim.true.health == HEALTH
    shooter.aim_at(shooter.drawn(victim).eye())
    scene.tap(shooter, "fire")
    scene.run(0.2)
    assert victim.true.health == HEALTH - rules.HEAD_DAMAGE


def test_an_empty_rifle_reloads_and_cannot_fire_meanwhile():
    scene = Scene(IN_THE_OPEN[0])
    (player,) = scene.players
    player.controls.fire = True
    while not player.frame.me.reloaded:
        scene.step()
    scene.run(RELOAD_SECONDS - 0.1)
    assert len(scene.game.shots) == MAGAZINE
    player.controls.fire = False
    scene.run(0.2)
    assert player.frame.me.ammo == MAGAZINE
    assert scene.match.report().corrections == 0


def test_a_rocket_is_drawn_at_once_and_knocks_its_victim_back():
    scene = Scene(*IN_THE_OPEN, link="rtt=100ms")
    shooter, victim = scene.players
    shooter.aim_at((3.2, 0, 8))
    scene.tap(shooter, "rocket")
    scene.run(0.04)
    assert len(shooter.frame.all(Rocket)) == 1
    assert not scene.match.world.all(Rocket)
    scene.run(1)
    assert len(shooter.saw(Blast)) == len(victim.saw(Blast)) == 1
    assert 0 < victim.true.health < HEALTH - 40
    assert victim.true.position.x > 4.8
    assert not scene.match.world.all(Rocket)


def test_a_rocket_jump_needs_no_correction():
    scene = Scene(IN_THE_OPEN[0], link="rtt=100ms")
    (player,) = scene.players
    player.controls.pitch = -1.5
    scene.tap(player, "rocket")
    scene.run(0.6)
    assert player.frame.me.position.y > DECK
    scene.run(1)
    assert scene.match.report().corrections == 0


def test_a_death_is_scored_and_the_new_life_starts_shielded():
    scene = Scene(*IN_THE_OPEN)
    shooter, victim = scene.players
    shooter.aim_at((4, 1.6, 8))
    shooter.controls.fire = True
    scene.run(1)
    shooter.controls.fire = False
    assert victim.saw(Kill) == [Kill(killer=shooter.true.id, victim=victim.true.id, head=True)]
    assert (score_of(shooter).kills, score_of(victim).deaths) == (1, 1)
    assert sum(bool(shot.target) for _, shot in scene.game.shots) == 3

    while not victim.frame.me.health:
        scene.step()
    spot = victim.true.position
    assert min(map(spot.distance_to, SPAWNS)) < 0.01
    shooter.place(spot * 0.9)
    scene.run(0.3)
    shooter.aim_at(spot + UP)
    scene.tap(shooter, "fire")
    scene.run(rules.SHIELD_SECONDS)
    assert victim.true.health == HEALTH
    scene.tap(shooter, "fire")
    scene.run(0.1)
    assert victim.true.health == HEALTH - rules.BODY_DAMAGE


def test_the_winning_kill_starts_a_new_round():
    scene = Scene(*IN_THE_OPEN)
    shooter, victim = scene.players
    scene.match.world.get(score_of(shooter).id, Score).kills = rules.KILLS_TO_WIN - 1
    victim.true.health = 1
    shooter.aim_at((4, 1, 8))
    scene.tap(shooter, "fire")
    scene.run(0.3)
    assert victim.saw(Victory) == [Victory(winner=shooter.true.id)]
    assert [score.kills for score in victim.frame.all(Score)] == [0, 0]


def test_the_scoreboard_follows_who_joins_and_leaves():
    scene = Scene(*IN_THE_OPEN)
    stays, leaves = scene.players
    leaves.client.close()
    scene.run(0.2)
    for name in ("x" * 30, "  "):
        scene.players.append(Player(scene.match, scene.match.join(name=name)))
    scene.run(0.5)
    board = [(score.name, score.colour) for score in stays.frame.all(Score)]
    assert board == [("p0", 0), ("x" * rules.MAX_NAME, 1), ("player 4", 2)]


def test_switches_change_only_the_sender_s_settings():
    scene = Scene(*IN_THE_OPEN)
    one, other = scene.players
    off = Switches(prediction=False, reconciliation=False, interpolation=False, compensation=False)
    one.client.send(off)
    scene.run(0.2)
    mine = one.frame.settings
    assert not (mine.prediction or mine.reconciliation or mine.interpolation)
    assert mine.rewind == "off"
    assert other.frame.settings == scene.game.settings
    one.client.send(Switches())
    scene.run(0.2)
    assert one.frame.settings == scene.game.settings


@pytest.mark.parametrize("compensation", [True, False])
def test_a_runner_under_the_crosshair_is_hit_only_with_lag_compensation(compensation):
    scene = Scene((0, 0, 13), (-5, 0, 7), link="rtt=120ms")
    shooter, runner = scene.players
    shooter.client.send(Switches(compensation=compensation))
    runner.controls.walk = (1, 0)
    scene.run(0.9)
    shooter.aim_at(shooter.drawn(runner).position + UP * 0.8)
    scene.tap(shooter, "fire")
    scene.run(0.4)
    assert shooter.saw(Shot)[0].target == runner.true.id
    assert [bool(verdict.target) for verdict in shooter.saw(Verdict)] == [compensation]


def test_a_client_cannot_hurt_anyone_by_sending_a_shot():
    scene = Scene(*IN_THE_OPEN)
    cheat, victim = scene.players
    cheat.client.send(Shot(target=victim.true.id, head=True))
    scene.run(0.2)
    assert victim.true.health == HEALTH


def test_every_route_is_connected_and_every_spawn_is_on_the_floor():
    reached, edge = set(), [next(iter(ROUTES))]
    while edge:
        reached.add(place := edge.pop())
        edge += set(ROUTES[place]) - reached
    assert reached == set(ROUTES)
    for place in (*SPAWNS, *ROUTES):
        assert LEVEL.raycast(place + UP, -UP, 2).distance == pytest.approx(1, abs=0.31)


def test_the_arena_imports_only_the_public_api():
    for path in Path(tickwire.arena.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tickwire"):
                assert node.module.startswith("tickwire.arena"), path
            elif isinstance(node, ast.Import):
                assert not any(each.name.startswith("tickwire.") for each in node.names), path
            elif isinstance(node, ast.Attribute):
                owner = getattr(node.value, "id", None)
                assert node.attr in tw.__all__ or owner != "tw", path
                assert not node.attr.startswith("_") or owner == "self", (path, node.attr)


def test_the_rules_need_no_raylib():
    code = "import sys, tickwire.arena.rules; sys.exit('raylib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("prediction", [True, False])
def test_without_prediction_walking_and_shooting_wait_for_the_server(prediction):
    scene = Scene(IN_THE_OPEN[0], link="rtt=200ms")
    (player,) = scene.players
    player.client.send(Switches(prediction=prediction))
    scene.run(0.5)
    player.controls.walk = (1, 0)
    scene.tap(player, "fire")
    scene.run(0.15)
    assert (player.frame.me.position.x > -3.9) == prediction
    assert len(player.saw(Shot)) == prediction
    scene.run(0.4)
    assert player.frame.me.position.x > -3.9
    assert len(player.saw(Shot)) == 1
