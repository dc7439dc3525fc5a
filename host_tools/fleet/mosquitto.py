"""A Mosquitto config for the site: TLS, an account for each party, and its rights."""

import base64
import hashlib
import secrets
from dataclasses import dataclass
from pathlib import Path

from edge.errors import MacegateError
from edge.files import write_private
from edge.link.broker import BrokerSettings
from edge.link.client import MAX_PAYLOAD
from host_tools.fleet.certificates import Identity, new_authority, server_identity
from host_tools.fleet.doors import Account, account, all_doors
from host_tools.fleet.rights import Rights, all_rights
from host_tools.site.settings import settings_of
from host_tools.site.store import Site

_HEADER = "# Made by `macegate broker config`, which overwrites it."
_ROUNDS = 101
"""Mosquitto's own count. The passwords are 128 random bits, so more would add nothing."""


@dataclass(frozen=True)
class Written:
    config: str
    tls: bool
    accounts: list[str]
    doors_lacking_ca: list[str]
    """Those added before the site trusted this CA, as far as this run can tell."""


def write_config(site: Site, out: Path, installed_at: Path, user: str) -> Written:
    """The broker reads the files at ``installed_at``, as ``user``."""
    before, doors = settings_of(site), all_doors(site)
    rights = all_rights(before, doors)
    if any(":" in r.account.username or not r.account.username.isprintable() for r in rights):
        raise MacegateError("Mosquitto cannot hold the host's account name; set a plainer one.")
    files = {
        "mosquitto.conf": _main_file(before.broker, installed_at, user),
        "acl": _acl_file(rights),
        "passwords": "".join(_password_line(right.account) for right in rights),
    }
    for role in ("controller", "home-assistant"):
        files[f"{role}.password"] = account(before, role).password + "\n"
    out.mkdir(0o700, parents=True, exist_ok=True)
    if before.broker.tls:
        authority = _trusted_authority(site)
        server = server_identity(before.broker.host, authority)
        files["ca.crt"] = authority.certificate.decode()
        files["server.crt"], files["server.key"] = server.certificate.decode(), server.key.decode()
    for name, text in files.items():
        write_private(out / name, text.encode())
    new_ca = settings_of(site).broker.ca != before.broker.ca
    return Written(
        str(out.absolute() / "mosquitto.conf"),
        before.broker.tls,
        [right.account.username for right in rights],
        [door.id for door in doors if new_ca],
    )


def _trusted_authority(site: Site) -> Identity:
    """Made once, and kept in the site: its key never goes to the broker."""
    certificate, key = site.file("ca.crt"), site.file("ca.key")
    authority = Identity(certificate, key) if certificate and key else new_authority()
    settings = settings_of(site)
    broker = settings.broker.model_copy(update={"ca": authority.certificate.decode()})
    trusting = settings.model_copy(update={"broker": broker}).to_json()
    site.put_files({"ca.crt": authority.certificate, "ca.key": authority.key, "settings": trusting})
    return authority


def _main_file(broker: BrokerSettings, folder: Path, user: str) -> str:
    lines = [
        _HEADER,
        f"user {user}",
        f"listener {broker.port}" + (f" {broker.host}" if broker.loopback else ""),
        *([f"certfile {folder}/server.crt", f"keyfile {folder}/server.key"] if broker.tls else []),
        "allow_anonymous false",
        f"password_file {folder}/passwords",
        f"acl_file {folder}/acl",
        "# Bundles wait here for doors that are offline.",
        "persistence true",
        f"persistence_location {folder}/",
        "autosave_interval 60",
        "set_tcp_nodelay true",
        f"max_packet_size {MAX_PAYLOAD + 1024}",
        "# Room for the statuses of a site's most doors and locks.",
        "max_queued_messages 5000",
    ]
    return "\n".join(lines) + "\n"


def _acl_file(rights: list[Rights]) -> str:
    lines = [_HEADER]
    for right in rights:
        lines += ["", f"user {right.account.username}"]
        for topic in sorted({*right.read, *right.write}):
            access = "read" * (topic in right.read) + "write" * (topic in right.write)
            lines.append(f"topic {access} {topic}")
    return "\n".join(lines) + "\n"


def _password_line(holder: Account) -> str:
    """As ``mosquitto_passwd`` writes it, which would need the password as an argument."""
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", holder.password.encode(), salt, _ROUNDS)
    salt_text, digest_text = (base64.b64encode(part).decode() for part in (salt, digest))
    return f"{holder.username}:$7${_ROUNDS}${salt_text}${digest_text}\n"
