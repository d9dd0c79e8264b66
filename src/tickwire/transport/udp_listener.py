"""The server's UDP socket, joined to the secure layer. Use it from one thread at a time."""

import errno
import socket
from collections.abc import Hashable
from contextlib import suppress

from tickwire.transport.acceptor import IDLE_TIMEOUT, MAX_CONNECTIONS, Acceptor
from tickwire.transport.address import DEFAULT_PORT, Invite
from tickwire.transport.batch_socket import BatchSocket, system_calls
from tickwire.transport.counters import Counters
from tickwire.transport.noise import KeyPair
from tickwire.transport.packets import Address
from tickwire.transport.sockets import PlainSocket, open_socket

MAX_DATAGRAMS_PER_CALL = 4096
_BUFFER_SIZE = 4 << 20
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_ADVICE = {
    errno.EADDRINUSE: "Stop the program that uses this port, or choose another port.",
    errno.EACCES: "Choose a port from 1024 to 65535.",
}


class UdpListener:
    """Encrypted connections on one port. Port 0 picks a free one; host `::` serves IPv4 too."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        key: KeyPair | None = None,
        *,
        max_connections: int = MAX_CONNECTIONS,
        idle_timeout: float = IDLE_TIMEOUT,
        batched: bool = True,
    ) -> None:
        key = key or KeyPair()
        udp = _bind(host, port)
        self.public_key = key.public
        self.address: tuple[str, int] = udp.getsockname()[:2]
        self.counters = Counters()
        library = system_calls() if batched else None
        self._socket = (
            BatchSocket(udp, self.counters, library) if library else PlainSocket(udp, self.counters)
        )
        self._acceptor = Acceptor(key, self._host_of, self.counters, max_connections, idle_timeout)

    @property
    def everywhere(self) -> bool:
        """Whether it listens on every interface."""
        return self.address[0] in _LOOPBACK_OF_WILDCARD

    @property
    def invite(self) -> str:
        """`host:port#key`. On every interface, it names loopback: see `invite_at`."""
        return self.invite_at(_LOOPBACK_OF_WILDCARD.get(self.address[0], self.address[0]))

    def invite_at(self, host: str, port: int | None = None) -> str:
        """The invite for players who reach this server by another name or a forwarded port."""
        return str(Invite(host, port or self.address[1], self.public_key))

    def receive(self, now: float) -> list[tuple[int, bytes]]:
        """The payloads that have arrived, with their connections' keys. Also does handshakes."""
        if self.fileno() < 0:
            return []
        datagrams = self._socket.receive(MAX_DATAGRAMS_PER_CALL)
        payloads, replies = self._acceptor.receive(datagrams, now)
        if replies:
            self._socket.send(replies)
        return payloads

    def lost(self) -> tuple[int, ...]:
        """UDP gives no word of a broken connection."""
        return ()

    def send(self, payloads: list[tuple[int, bytes]], now: float) -> None:
        """Sends each payload to its connection, unless that was released or has expired."""
        self._socket.send(self._acceptor.seal(payloads))

    def release(self, key: int) -> None:
        """Forgets a connection. Its key is never used again."""
        self._acceptor.release(key)

    def address_of(self, key: int) -> tuple[str, int] | None:
        """Where a connection is now, if it exists."""
        address = self._acceptor.address_of(key)
        return None if address is None else self._socket.locate(address)

    def fileno(self) -> int:
        return self._socket.socket.fileno()

    def close(self) -> None:
        self._socket.socket.close()

    def _host_of(self, address: Address) -> Hashable:
        return subscriber_of(self._socket.locate(address)[0])


def subscriber_of(host: str) -> Hashable:
    """What one subscriber's addresses share: an IPv4 address, or the first 64 bits of IPv6."""
    if "." in host:
        return host
    return socket.inet_pton(socket.AF_INET6, host.partition("%")[0])[:8]


def _bind(host: str, port: int) -> socket.socket:
    if not (isinstance(port, int) and 0 <= port < 65536):
        raise ValueError(f"A port is a number from 0 (any free one) to 65535, not {port!r}.")
    udp = None
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        udp = open_socket(family, _BUFFER_SIZE)
        if family == socket.AF_INET6:
            with suppress(OSError):  # some systems have no dual-stack sockets
                udp.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        udp.bind(address)
    except (OSError, UnicodeError) as error:
        if udp is not None:
            udp.close()
        code, cause = getattr(error, "errno", 0), getattr(error, "strerror", "not a host name")
        advice = _ADVICE.get(code, "Use an address of this machine, or 0.0.0.0 for all of them.")
        message = f"Cannot listen on {host!r}, UDP port {port}: {cause}. {advice}"
        raise OSError(code, message) from error
    return udp
