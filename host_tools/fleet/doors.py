"""The doors of a site: their keys, their broker accounts, and the folder that each one gets."""

import hmac
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from edge import crypto
from edge.bundle import piece_id
from edge.errors import MacegateError
from edge.files import write_private
from edge.link.topics import DoorId, Topics
from edge.schema import Schema
from host_tools.fleet.lock_wiring import WIRING
from host_tools.site.settings import Settings, settings_of
from host_tools.site.store import Site

MAX_DOORS = 1000
_HEADER = "# Holds secrets: keep it readable by its owner alone. {} lists the settings.\n"
_ACCESS = """
# [access]
# log_only = true       # keep the log and open nothing, to try the door before it is wired
# require_claim = true  # judge a face only after a card
"""


class _NewDoor(Schema):
    id: DoorId


@dataclass(frozen=True)
class Door:
    id: str
    public_key: str
    shared_key: str = field(repr=False)
    confirmed: int | None
    """The bundle version that it last reported as running and stored."""
    confirmed_id: str | None
    """The hash of that bundle's manifest."""

    @property
    def topics(self) -> Topics:
        return Topics.of(self.id)

    def holds(self, signed_manifest: bytes | None) -> bool:
        return signed_manifest is not None and piece_id(signed_manifest) == self.confirmed_id


@dataclass(frozen=True)
class Account:
    username: str
    password: str = field(repr=False)


def account(settings: Settings, role: str, door: Door | None = None) -> Account:
    """The broker account of the host, the controller, or a door's ``door`` or ``lock``.

    Passwords follow from the site's key and the door's, so a door that is added again has new ones.
    """
    name = f"macegate-{role}-{door.id}" if door else f"macegate-{role}"
    seed = f"account {name} {door.public_key if door else ''}".encode()
    return Account(
        name, hmac.digest(bytes.fromhex(settings.private_key), seed, "sha256").hex()[:32]
    )


def host_account(settings: Settings) -> Account:
    broker = settings.broker
    if broker.username is None:
        return account(settings, "host")
    return Account(broker.username, broker.password or "")


def all_doors(site: Site) -> list[Door]:
    query = "SELECT id, public_key, shared_key, confirmed, confirmed_id FROM doors ORDER BY id"
    return [Door(*row) for row in site.db.execute(query)]


def find_door(site: Site, door_id: str) -> Door:
    for door in all_doors(site):
        if door.id.lower() == door_id.lower():
            return door
    raise MacegateError(f"There is no door {door_id!r}; see `macegate door list`.")


def add_door(site: Site, door_id: str, out: Path, own_account: Account | None = None) -> Door:
    """Write ``edge.toml`` and ``lock.toml``. The site never keeps the door's private key."""
    _NewDoor.parse({"id": door_id}, "The door's id", "use up to 48 letters, digits, - and _")
    doors, settings = all_doors(site), settings_of(site)
    if door_id.lower() in {door.id.lower() for door in doors}:
        raise MacegateError(f"Door {door_id} exists; choose another id, or `door remove` it first.")
    if len(doors) >= MAX_DOORS:
        raise MacegateError(f"A site holds {MAX_DOORS} doors; remove some, or split it.")
    if (out / "edge.toml").exists() or (out / "lock.toml").exists():
        raise MacegateError(f"{out} holds a door's keys already; give another folder as --out.")
    private = crypto.new_key()
    door = Door(door_id, crypto.public_key(private), crypto.new_key(), None, None)
    site_public = crypto.public_key(settings.private_key)
    keys = {"site_public": site_public, "door_private": private, "shared": door.shared_key}
    out.mkdir(0o700, parents=True, exist_ok=True)
    for file, role, own, hints in (
        ("edge.toml", "door", {"keys": keys}, _ACCESS),
        ("lock.toml", "lock", {"door_public_key": door.public_key}, WIRING),
    ):
        signed_in = vars(own_account or account(settings, role, door))
        broker = settings.broker.model_dump(exclude_defaults=True) | signed_in
        text = tomli_w.dumps({"door": door_id, "broker": broker} | own, multiline_strings=True)
        write_private(out / file, (_HEADER.format(f"docs/{role}.md") + text + hints).encode())
    with site.db:
        row = (door.id, door.public_key, door.shared_key)
        site.db.execute("INSERT INTO doors (id, public_key, shared_key) VALUES (?, ?, ?)", row)
    return door


def forget_door(site: Site, door: Door) -> None:
    with site.db:
        site.db.execute("DELETE FROM doors WHERE id = ?", (door.id,))
