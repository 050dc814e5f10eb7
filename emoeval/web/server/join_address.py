"""The address at which phones can reach this server."""

import socket
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlsplit

ALL_INTERFACES = ("0.0.0.0", "::")


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or host in ALL_INTERFACES
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def network_addresses() -> list[str]:
    """This machine's addresses, likeliest first: wifi is mostly 192.168 or 10, containers 172."""
    import psutil

    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        IPv4Address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in running and each.family == socket.AF_INET
    ]
    rank_by_first_byte = {192: 0, 10: 1}
    found.sort(key=lambda each: (each.is_link_local, rank_by_first_byte.get(each.packed[0], 2)))
    return [str(address) for address in found if not address.is_loopback]


def urls_for_phones(browsed: str, listening: str, client: str) -> list[str]:
    """The URLs at which a phone could open the app, likeliest first. There may be none.

    `browsed` is the URL in the teacher's browser, `client` is that browser's IP address, and
    `listening` is the address that the server listens on.
    """
    url = urlsplit(browsed)
    if not _is_local(url.hostname or ""):
        return [browsed]
    if listening not in ALL_INTERFACES or not _is_local(client):
        return []
    port = f":{url.port}" if url.port else ""
    return [url._replace(netloc=host + port).geturl() for host in network_addresses()]
