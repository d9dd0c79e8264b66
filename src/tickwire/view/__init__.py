"""Private. From a stamp and snapshots to a drawn world, and queries on it."""
