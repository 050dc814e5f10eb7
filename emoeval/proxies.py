"""The user's proxies, put into a form that every HTTP client in this process can follow."""

import os
from urllib.parse import urlsplit

from emoeval.errors import EmoevalError

# These hosts are never proxied, since a proxy would take them for its own machine.
THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def prepare_proxies(*direct: str) -> None:
    """Call before a client is made, or Gradio is imported. The hosts in `direct` get no proxy.

    This edits the environment, because Gradio and huggingface-hub make their own HTTP clients.
    """
    from urllib.request import getproxies  # slow to import, and most commands need no network

    proxies = getproxies()
    if not proxies or _exempts_all(proxies):
        return
    # On macOS and Windows the proxies may come from the system's settings. Those are ignored once
    # `no_proxy` is set, so copy them into the environment.
    for scheme in ("http", "https", "all"):
        if scheme in proxies:
            os.environ[f"{scheme}_proxy"] = _as_proxy_url(scheme, proxies[scheme])
    listed = (*proxies.get("no", "").split(","), *THIS_MACHINE, *direct)
    # httpx fails on IPv6 brackets, so they are stripped, and on IPv6 ranges, which are dropped.
    hosts = (host.strip().strip("[]") for host in listed if not ("::" in host and "/" in host))
    os.environ["no_proxy"] = ",".join(dict.fromkeys(filter(None, hosts)))


def _exempts_all(proxies: dict[str, str]) -> bool:
    """Whether NO_PROXY has a `*`, which turns every proxy off."""
    return "*" in map(str.strip, proxies.get("no", "").split(","))


def _as_proxy_url(scheme: str, proxy: str) -> str:
    import httpx

    kind, _, place = proxy.strip().rpartition("://")
    # GNOME writes `socks://` for SOCKS 5.
    url = f"{'socks5' if kind == 'socks' else kind or 'http'}://{place}"
    try:
        httpx.Proxy(url)
    except (ValueError, httpx.InvalidURL):
        # The message leaves out the proxy's address, which may hold a password.
        raise EmoevalError(
            f"{scheme.upper()}_PROXY must look like http://HOST:PORT or socks5://HOST:PORT. "
            "Correct it, or unset it."
        ) from None
    return url


def through_proxy(url: str) -> str:
    """For an error message: " through the proxy at HOST:PORT", or empty if no proxy is used."""
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or _exempts_all(proxies) or proxy_bypass(parts.hostname or ""):
        return ""
    return f" through the proxy at {urlsplit(proxy).netloc.rpartition('@')[2]}"
