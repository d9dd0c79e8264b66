"""Private. The authority: the world, input queues, replication and stamp checks."""
