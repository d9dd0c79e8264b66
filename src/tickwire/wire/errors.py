"""The error for bytes that a peer should never have sent."""


class Malformed(Exception):
    """A datagram or message cannot be read. It is dropped and counted; nothing was applied."""
