"""Arrows or A and D run, and space jumps. Give an invite to join; without one, this hosts."""

import sys

import pygame
from platformer import SWITCHES, Gem, Keys, Platformer, Runner

import tickwire as tw

COLOURS = {"lift": "skyblue3", "gate": "indianred"}


def read_keys():
    tapped, held = pygame.key.get_just_pressed(), pygame.key.get_pressed()
    left, right = held[pygame.K_LEFT] or held[pygame.K_a], held[pygame.K_RIGHT] or held[pygame.K_d]
    return Keys(run=right - left, jump=tapped[pygame.K_SPACE] or held[pygame.K_SPACE])


def draw_level(level):
    for part in level.parts:
        colour = COLOURS.get(part.name, "#4a5570")
        for corners in part.polygons:
            moved = [corner + part.offset for corner in corners]
            pygame.draw.polygon(screen, colour, moved, width=1 if part.open else 0)
    for switch in SWITCHES:
        pygame.draw.rect(screen, COLOURS["gate"], (switch - (18, 3), (36, 6)))


def draw_gem(gem):
    corners = [gem.position + corner for corner in [(0, -9), (7, 0), (0, 9), (-7, 0)]]
    pygame.draw.polygon(screen, "#333a50" if gem.taken else "gold", corners)


def draw_runner(runner, colour):
    pygame.draw.rect(screen, colour, (runner.position - (9, 28), (18, 28)), border_radius=7)
    pygame.draw.circle(screen, "black", runner.position + (4 * runner.facing, -20), 2)
    score = font.render(str(runner.gems), True, "white")
    screen.blit(score, score.get_rect(midbottom=runner.position - (0, 30)))


pygame.init()
screen = pygame.display.set_mode((960, 528))
pygame.display.set_caption("Platformer")
font, clock = pygame.font.Font(None, 22), pygame.time.Clock()

game = Platformer()
with tw.connect(game, sys.argv[1]) if sys.argv[1:] else tw.host(game, port=0) as client:
    print("To join: python play.py", client.invite)
    while not any(event.type == pygame.QUIT for event in pygame.event.get()):
        frame = client.update(read_keys())
        screen.fill("#181c28")
        draw_level(frame.level)  # with the lift and the gate as they stand in this frame
        for gem in frame.all(Gem):
            draw_gem(gem)
        for runner in frame.all(Runner):
            draw_runner(runner, "turquoise" if runner is frame.me else "coral")
        hint = frame.reason or "Arrows run, space jumps. A red switch opens the vault."
        screen.blit(font.render(hint, True, "white"), (28, 5))
        pygame.display.flip()
        clock.tick(120)
