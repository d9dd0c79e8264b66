"""Matches in virtual time, and what they measure."""
