"""Private. What carries datagrams: sockets, encryption and simulated links."""
