"""Private. Vectors, shapes, levels, ray casts and the character mover."""
