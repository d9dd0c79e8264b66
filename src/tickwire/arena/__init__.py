"""The demo game, written against the public API alone."""
