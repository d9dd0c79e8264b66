"""The three ready policies, each against a victim who has just ducked or dodged."""

import pytest
from arena_play import Scene, Watched

import tickwire as tw
from tickwire.arena.records import HEALTH

BEHIND_A_BARRIER = (-2, 0, 11), (7, 0, 11)
IN_THE_OPEN = (-4, 0, 8), (4, 0, 8)


def shoot_at_a_ducking_head(policy, places, late):
    """The victim ducks, and `late` seconds on the shooter, who still sees them standing, fires."""
    game = Watched()
    game.allow_hit = policy
    scene = Scene(*places, link="rtt=200ms", game=game)
    shooter, victim = scene.players
    victim.controls.crouch = late is not None
    scene.run(late or 0)
    assert shooter.drawn(victim).stoop == 0
    shooter.aim_at(shooter.drawn(victim).eye())
    scene.tap(shooter, "fire")
    scene.run(0.4)
    report = scene.match.report()
    assert (report.shots, report.hit_mismatch) == (1, 0)
    return victim.true.health < HEALTH, report


def test_the_shooter_wins_even_behind_cover_and_the_report_says_how_late():
    hurt, report = shoot_at_a_ducking_head(tw.shooter_wins(), BEHIND_A_BARRIER, 0.25)
    assert hurt
    assert report.hits_behind_cover == 1
    assert 0.1 < report.behind_cover_delay < 0.25


@pytest.mark.parametrize(("grace", "stands"), [(0, False), (0.08, False), (0.25, True)])
def test_cover_wins_once_the_grace_time_has_passed(grace, stands):
    hurt, report = shoot_at_a_ducking_head(tw.cover_wins(grace), BEHIND_A_BARRIER, 0.25)
    assert hurt == stands
    assert report.hits_behind_cover == stands
    assert report.shots_overruled == (not stands)


def test_cover_does_not_win_in_the_open():
    hurt, report = shoot_at_a_ducking_head(tw.cover_wins(0), IN_THE_OPEN, 0.25)
    assert hurt
    assert report.hits_behind_cover == 0


@pytest.mark.parametrize("places", [IN_THE_OPEN, BEHIND_A_BARRIER])
@pytest.mark.parametrize(("late", "stands"), [(0.25, False), (None, True)])
def test_a_dodge_wins_though_the_shooter_has_not_seen_it(places, late, stands):
    policy = tw.dodge_wins(lambda victim: victim.crouching)
    hurt, report = shoot_at_a_ducking_head(policy, places, late)
    assert hurt == stands
    assert report.hits_behind_cover == 0


@pytest.mark.parametrize("grace", [-1, 3, float("nan"), "0.1"])
def test_a_wrong_grace_time_is_named(grace):
    with pytest.raises(ValueError, match="grace must be from 0 to 2 seconds"):
        tw.cover_wins(grace)


def test_a_dodge_needs_a_function():
    with pytest.raises(TypeError, match="function of the victim"):
        tw.dodge_wins("shield")
