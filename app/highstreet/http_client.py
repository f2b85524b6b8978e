"""HTTP to Highstreet's own servers."""

import httpx


def client_for(url: str, timeout_s: float) -> httpx.Client:
    """Follows the proxy and certificate variables, except on loopback, which a proxy cannot reach."""
    on_loopback = httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")
    return httpx.Client(base_url=url, timeout=timeout_s, trust_env=not on_loopback)
