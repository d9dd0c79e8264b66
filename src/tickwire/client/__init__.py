"""Private. The player's side: clocks, prediction, smoothing and frames."""
