"""Which addresses are this machine's own. What is meant for them never goes through a proxy."""

import socket
from ipaddress import IPv6Address, ip_address


def is_this_machine(host: str) -> bool:
    name = host.lower().removesuffix(".")
    if name.rpartition(".")[2] == "localhost" or name == socket.gethostname().lower():
        return True
    try:
        # It reads every spelling of an address, such as `127.1`, and asks no name server.
        address = ip_address(socket.getaddrinfo(name, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return False
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_unspecified
