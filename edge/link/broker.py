"""Where the broker is, and how to sign in to it."""

import ipaddress
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from edge.schema import Schema

_PORTS = {"mqtt": 1883, "mqtts": 8883}


class BrokerSettings(Schema):
    url: str = Field(description="mqtts://host[:port], or mqtt://host[:port] without TLS.")
    username: str | None = Field(default=None, description="The account to sign in with.")
    password: str | None = Field(default=None, repr=False, description="Its password.")
    ca: str | None = Field(
        default=None, description="The PEM certificate to trust, in place of the system's."
    )
    allow_plain: bool = Field(default=False, description="Allow mqtt:// beyond this machine.")

    @model_validator(mode="after")
    def _check_url(self) -> Self:
        parts = urlsplit(self.url)
        if "@" in self.url:
            raise ValueError("an account has its own settings, and may not stand in the address")
        if parts.scheme not in _PORTS or not parts.hostname or parts.path.strip("/"):
            raise ValueError("the address must look like mqtts://host:8883 or mqtt://host:1883")
        if not 0 < self.port < 65536 or not self.host.encode("idna"):
            raise ValueError("the address has no usable host and port")
        if not (self.tls or self.allow_plain or self.loopback):
            raise ValueError(
                "mqtt:// beyond this machine shows passwords and names to the network, "
                "so it needs allow_plain (--allow-plain) or else mqtts://"
            )
        return self

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        parts = urlsplit(self.url)
        return _PORTS[parts.scheme] if parts.port is None else parts.port

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme == "mqtts"

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"
