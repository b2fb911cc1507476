"""Whom the app serves. The command decides, and tells the server through its environment."""

import hashlib
import os
import secrets
import socket
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Access:
    mode: str = "local"
    """`local`: this machine. `share`: whoever has the secret. `demo`: those, and visitors."""
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @classmethod
    def from_environment(cls) -> Self:
        mode, _, secret = os.environ.get("LESIONLAB_ACCESS", "").partition(":")
        return cls(mode, secret) if mode in ("share", "demo") and len(secret) >= 32 else cls()

    def environment(self) -> dict[str, str]:
        return {"LESIONLAB_ACCESS": f"{self.mode}:{self.secret}"}

    def cookie(self, role: str) -> str:
        """A name of this server's own, since browsers share cookies between ports."""
        return f"lesionlab-{role}-{hashlib.sha256(self.secret.encode()).hexdigest()[:8]}"

    def admits(self, claim: str | None) -> bool:
        return secrets.compare_digest((claim or "").encode(), self.secret.encode())


def network_addresses(port: int) -> list[str]:
    """Where other machines may find this one, likeliest first."""
    import psutil

    up = {name for name, facts in psutil.net_if_stats().items() if facts.isup}
    found = sorted(
        (name.startswith(("docker", "br-", "veth", "virbr", "tun", "utun")), one.address)
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in up and one.family == socket.AF_INET and not one.address.startswith("127.")
    )
    return [f"http://{address}:{port}" for _, address in found] or [f"http://localhost:{port}"]
