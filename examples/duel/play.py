"""WASD walks; the mouse aims and fires. Give an invite to join; without one, this hosts."""

import math
import sys
from itertools import product

import pygame
from duel import Duel, Move, Player, Shot

import tickwire as tw

CENTRE, SCALE = tw.Vector2(480, 270), 24  # pixels, and pixels a metre


def read_controls():
    keys = pygame.key.get_pressed()
    walk = (keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_s] - keys[pygame.K_w])
    x, y = pygame.mouse.get_pos() - CENTRE
    fire = pygame.mouse.get_pressed()[0] or pygame.mouse.get_just_pressed()[0]
    return Move(walk=walk, aim=math.atan2(y, x), fire=fire)


def to_screen(position):
    return CENTRE + (position - camera) * SCALE


def draw_player(player, colour):
    at, radius = to_screen(player.position), player.radius * SCALE
    muzzle = at + tw.Vector2(math.cos(player.aim), math.sin(player.aim)) * radius * 1.6
    pygame.draw.line(screen, "white", at, muzzle, 5)
    pygame.draw.circle(screen, colour, at, radius)
    pygame.draw.rect(screen, "palegreen", (at - (20, 28), (0.4 * player.health, 4)))


pygame.init()
screen = pygame.display.set_mode((960, 540))
pygame.display.set_caption("Duel")
font, clock = pygame.font.Font(None, 24), pygame.time.Clock()
tracers = []  # where each shot began, the shot, and the time at which it fades

with tw.connect(Duel(), sys.argv[1]) if sys.argv[1:] else tw.host(Duel(), port=0) as client:
    print("To join: python play.py", client.invite)
    while not any(event.type == pygame.QUIT for event in pygame.event.get()):
        frame = client.update(read_controls())
        camera = frame.me.position if frame.me else tw.Vector2()
        for event in frame.events:
            if isinstance(event, Shot) and (shooter := frame.get(event.source, Player)):
                tracers.append((shooter.position, event, frame.time + 0.08))
        tracers = [tracer for tracer in tracers if tracer[-1] > frame.time]
        screen.fill("#181c28")
        for x, y in product(range(-24, 25, 2), repeat=2):
            pygame.draw.circle(screen, "#4a5570", to_screen(tw.Vector2(x, y)), 2)
        for start, shot, _ in tracers:
            colour = "red" if shot.target else "gold"
            pygame.draw.line(screen, colour, to_screen(start), to_screen(shot.end), 2)
        for player in frame.all(Player):
            draw_player(player, "turquoise" if player is frame.me else "coral")
        screen.blit(font.render(frame.reason or "WASD and mouse", True, "white"), (10, 10))
        pygame.display.flip()
        clock.tick(120)
