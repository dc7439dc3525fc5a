"""Where the console listens, under which names, and with which certificate."""

import hashlib
import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path

from edge.errors import MacegateError
from edge.files import write_private
from host_tools.fleet.certificates import new_authority, server_identity

_LOCAL_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 0
    names: tuple[str, ...] = ()
    """What browsers may call us, beside ``host`` and this machine's own names for itself."""
    cert: Path | None = None
    key: Path | None = None
    plain_http: bool = False

    def __post_init__(self) -> None:
        if self._ip.is_unspecified and not self.names:
            raise MacegateError(
                f"On {self.host} the console must know what browsers will call it; "
                "add --name with this machine's name or address."
            )
        if self.key and not self.cert:
            raise MacegateError("--key belongs to a certificate; give --cert too.")
        if self.cert and self.plain_http:
            raise MacegateError("--plain-http uses no certificate; leave out one of the two.")
        for name in self.names:
            _as_browsers_send(name)

    @property
    def _ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
        try:
            return ipaddress.ip_address("127.0.0.1" if self.host == "localhost" else self.host)
        except ValueError:
            raise MacegateError(
                f"--host {self.host!r} is no IP address; give one, and the name as --name."
            ) from None

    @property
    def tls(self) -> bool:
        return bool(self.cert) or not (self._ip.is_loopback or self.plain_http)

    @property
    def trusted_names(self) -> frozenset[str]:
        own = () if self._ip.is_unspecified else (self.host,)
        return _LOCAL_NAMES | {_as_browsers_send(name) for name in (*own, *self.names)}

    @property
    def _name(self) -> str:
        """On loopback, other names are a proxy's, which has a port of its own."""
        return self.names[0] if self.names and not self._ip.is_loopback else self.host

    def url(self, port: int) -> str:
        name = f"[{self._name}]" if ":" in self._name else self._name
        return f"{'https' if self.tls else 'http'}://{name}:{port}/"

    def certificate(self, folder: Path) -> Path:
        """The operator's, or else one that is made once and kept in the site's folder."""
        if self.cert:
            return self.cert
        if not (own := folder / "console.pem").exists():
            identity = server_identity(self._name, new_authority())
            write_private(own, identity.certificate + identity.key)
        return own


def fingerprint(own_certificate: Path) -> str:
    """The SHA-256 that a browser shows for the certificate that ``Address`` made."""
    pem, end, _ = own_certificate.read_text().partition(ssl.PEM_FOOTER)
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem + end)).hexdigest()


def _as_browsers_send(name: str) -> str:
    try:
        return str(ipaddress.ip_address(name))
    except ValueError:
        labels = name.split(".")
        if all(len(label) < 60 and label.replace("-", "").isalnum() for label in labels):
            return name.lower().encode("idna").decode()
        raise MacegateError(
            f"--name {name!r} is no host name; give it bare, as in office-pc.local."
        ) from None
