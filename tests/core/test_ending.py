"""The ends of things: matches, kicks and avatars."""

import pytest
from playing import Note, Walker, Yard, drop, start

import tickwire as tw


@pytest.mark.parametrize("seed", range(4))
def test_the_last_events_and_state_of_a_match_are_delivered(seed):
    pilot = start(link="mobile", seed=seed)
    pilot.play(seed / 60)

    def win(world):
        pilot.true.health = 7
        world.emit(Note(text="won"))
        world.finish("well played")

    pilot.match._game.script = win
    pilot.play(1.5)
    assert (pilot.frame.status, pilot.frame.reason) == (tw.Status.SERVER_STOPPED, "well played")
    assert (pilot.events, pilot.client.latest(Walker)[0].health) == ([Note(text="won")], 7)


def test_a_kick_holds_across_an_outage():
    pilot = start()
    pilot.on_downlink(drop)
    pilot.match.world.kick(pilot.client.peer, "banned")
    pilot.play(5, fps=10)
    pilot.on_downlink(None)
    pilot.play(3, fps=10)
    assert (pilot.frame.status, pilot.frame.reason) == (tw.Status.KICKED, "banned")
    assert not pilot.match.world.peers


def test_an_avatar_can_be_swapped_by_spawning_first():
    pilot = start()
    new = pilot.match.world.spawn(Walker(health=5), owner=pilot.client.peer)
    pilot.match.world.despawn(pilot.true)
    assert pilot.play(0.5)[-1].me == new


def test_the_longest_message_can_be_passed_on_with_more_in_it():
    game = Yard()
    game.on_message = lambda world, peer, note: world.emit(Note(text=note.text * 2))
    pilot = start(game, "lan")
    with pytest.raises(ValueError, match="16,000"):
        pilot.client.send(Note(text="x" * 16_000))
    pilot.client.send(Note(text="x" * 15_900))
    pilot.play(4)
    assert [len(note.text) for note in pilot.events] == [31_800]


def test_long_messages_are_read_no_faster_than_others_could_be_sent_them():
    game = Yard()
    pilot = start(game, "lan")
    for _ in range(60):
        pilot.client.send(Note(text="x" * 10_000))
    pilot.play(20)
    assert 30 <= len(game.messages) <= (65_536 + 20 * 16_384) / 10_000 + 1
