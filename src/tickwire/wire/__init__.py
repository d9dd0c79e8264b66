"""Private. Bits, deltas, packets and the reliable stream."""
