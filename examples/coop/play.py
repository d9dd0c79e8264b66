"""WASD walks, the mouse buttons shoot, P pauses and Enter chats. Give an invite to join."""

import math
import sys

import pygame
from coop import (
    BLAST,
    Blast,
    Chat,
    Coop,
    Monster,
    Move,
    Pickup,
    Player,
    Rocket,
    Round,
    Shot,
    TogglePause,
    heading,
)

import tickwire as tw

TEAMS = ("dodgerblue", "orange")
HINT = "WASD walks, left click shoots, right click launches, P pauses, Enter chats"


def read_controls(me):
    if not me or draft is not None:
        return Move(aim=me.aim if me else 0)
    keys = pygame.key.get_pressed()
    held, tapped = pygame.mouse.get_pressed(), pygame.mouse.get_just_pressed()
    x, y = pygame.mouse.get_pos() - me.position
    return Move(
        walk=(keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_s] - keys[pygame.K_w]),
        aim=math.atan2(y, x),
        fire=held[0] or tapped[0],
        launch=held[2] or tapped[2],
    )


def type_key(event, draft):
    """Returns the line of chat that is being typed, or None."""
    if draft is None:
        if event.key == pygame.K_p:
            client.send(TogglePause())
        return "" if event.key == pygame.K_RETURN else None
    if event.key == pygame.K_RETURN:
        if draft:
            client.send(Chat(text=draft))
        return None
    return draft[:-1] if event.key == pygame.K_BACKSPACE else (draft + event.unicode)[:80]


def write(text, colour="white", **place):
    image = font.render(text, True, colour)
    screen.blit(image, image.get_rect(**place))


def draw_world(frame):
    screen.fill("#181c28")
    for corners in frame.level.parts[0].polygons:
        pygame.draw.polygon(screen, "#394259", corners)
    for pickup in frame.all(Pickup):
        colour = "white" if pickup.heals else "gold"
        pygame.draw.rect(screen, colour, (pickup.position - (7, 7), (14, 14)))
    for monster in frame.all(Monster):
        pygame.draw.circle(screen, "yellowgreen", monster.position, monster.radius)
    for rocket in frame.all(Rocket):
        tail = rocket.position - heading(rocket.aim) * 14
        pygame.draw.line(screen, "gold", rocket.position, tail, 6)
    for _, event in effects:
        if isinstance(event, Blast):
            pygame.draw.circle(screen, "tomato", event.position, BLAST, 4)
        elif isinstance(event, Shot) and (shooter := frame.get(event.source, Player)):
            pygame.draw.line(screen, "gold", shooter.position, event.end)
    for player in frame.all(Player):
        at = player.position
        pygame.draw.circle(screen, TEAMS[player.team], at, player.radius, 0 if player.health else 2)
        pygame.draw.line(screen, "white", at, at + heading(player.aim) * 20, 3)
        write(player.name, midbottom=at - (0, 18))


def draw_text(frame):
    players = sorted(frame.all(Player), key=lambda player: -player.score)
    for row, player in enumerate(players):
        write(f"{player.name}  {player.score}", TEAMS[player.team], topright=(910, 50 + row * 20))
    for team, colour in enumerate(TEAMS):
        total = sum(player.score for player in players if player.team == team)
        write(str(total), colour, center=(360 + team * 240, 20))
    for state in frame.all(Round):
        label = "Paused at" if state.paused else "Next round in" if state.over else "Time"
        write(f"{label} {state.seconds}", center=(480, 20))
    if me := frame.me:
        status = f"Health {me.health}   Rockets {me.rockets}"
        write(status if me.health else f"Back in {me.respawn_in:.1f}", midleft=(40, 20))
    for row, line in enumerate(reversed(chat)):
        write(line, bottomleft=(50, 474 - row * 20))
    write(frame.reason or (HINT if draft is None else f"> {draft}"), midleft=(40, 500))


pygame.init()
screen = pygame.display.set_mode((960, 520))
pygame.display.set_caption("Coop")
font, clock = pygame.font.Font(None, 24), pygame.time.Clock()
me, draft, chat, effects, inputs = None, None, [], [], []

with tw.connect(Coop(), sys.argv[1]) if sys.argv[1:] else tw.host(Coop(), port=0) as client:
    print("To join: python play.py", client.invite)
    while pygame.QUIT not in [event.type for event in inputs]:
        frame = client.update(read_controls(me))
        me = frame.me
        for event in inputs:
            if event.type == pygame.KEYDOWN and not frame.status.ended:
                draft = type_key(event, draft)
        chat = [*chat, *(event.text for event in frame.events if isinstance(event, Chat))][-5:]
        effects = [effect for effect in effects if effect[0] > frame.time]
        effects += [(frame.time + 0.12, event) for event in frame.events]
        draw_world(frame)
        draw_text(frame)
        pygame.display.flip()
        clock.tick(120)
        inputs = pygame.event.get()
