"""Play a game with bots over simulated links, and report what players would feel."""

from __future__ import annotations

import argparse

from tickwire.cli.options import add_game, ranged, read_game, user_input
from tickwire.cli.reports import print_report


def configure(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("--link", action="append", help="a preset, figures or a trace file")
    parser.add_argument("--players", type=ranged(int, 1, 1024), default=4, metavar="N")
    parser.add_argument("--seconds", type=ranged(float, 1, 86400), default=30.0, metavar="S")
    parser.add_argument("--seed", type=int, default=0, metavar="K")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    from tickwire.lab import Match
    from tickwire.transport.link import Link

    game, settings = read_game(options)
    with user_input():
        links = [Link.parse(text) for text in options.link or ["wifi"]]
    match = Match(game, seed=options.seed, settings=settings)
    for number in range(options.players):
        match.add_bot(links[number % len(links)])
    match.advance(options.seconds)
    print_report(match.report(), options.json)
    return 0
