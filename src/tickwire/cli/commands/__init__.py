"""One module for each command. It has `configure(parser)` and `run(options) -> exit status`."""
