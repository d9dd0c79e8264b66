"""What a client needs from whatever carries its datagrams."""

from typing import Protocol

from tickwire.model.status import Status


class Channel(Protocol):
    """An unreliable, unordered path to one server. No method blocks."""

    failure: tuple[Status, str] | None
    """Set once the channel can never work, with a message that says what to try."""

    def receive(self, now: float) -> list[bytes]:
        """The payloads that have arrived. Also drives any handshake."""

    def send(self, payload: bytes, now: float) -> None:
        """Sends a payload. During a handshake, only the latest is kept, to go when it ends."""

    def restart(self, now: float) -> None:
        """Starts a new connection. Nothing from the old one is received after this."""

    def close(self) -> None:
        """Releases the socket."""
