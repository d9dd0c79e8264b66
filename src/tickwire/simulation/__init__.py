"""Private. What both sides run: ticks, stepping, and the ids of events and spawns."""
