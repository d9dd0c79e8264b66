"""Draws the arena with raylib. The rules, and so the server, import nothing from here."""
