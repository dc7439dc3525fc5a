"""Whom the site has removed or suspended, left sealed on the broker for a restored host."""

import hmac

from edge import crypto
from edge.schema import Schema
from host_tools.fleet.connection import ECHO, Fleet
from host_tools.site.settings import settings_of
from host_tools.site.store import Site

_MOST = 1500
"""Of each kind, so that the ledger fits in one message."""


class Ledger(Schema):
    version: int
    """Of the bundle that was pushed with it."""
    removals: int
    latest: tuple[str, ...]
    """The ids of the last people removed."""
    suspended: tuple[str, ...] | None
    """Their ids, or None if there are too many."""

    @classmethod
    def of(cls, site: Site, version: int) -> "Ledger":
        removed = [row[0] for row in site.db.execute("SELECT id FROM removed ORDER BY rowid")]
        barred = [row[0] for row in site.db.execute("SELECT id FROM people WHERE suspended")]
        return cls(
            version=version,
            removals=len(removed),
            latest=tuple(removed[-_MOST:]),
            suspended=tuple(barred) if len(barred) <= _MOST else None,
        )


def _topic_and_key(site: Site) -> tuple[str, str]:
    private = settings_of(site).private_key
    key = hmac.digest(bytes.fromhex(private), b"ledger", "sha256").hex()
    return f"{ECHO}/removed-{crypto.public_key(private)[:16]}", key


def leave_ledger(fleet: Fleet, version: int) -> None:
    topic, key = _topic_and_key(fleet.site)
    sealed = crypto.seal(Ledger.of(fleet.site, version).to_json(), key, topic)
    fleet.link.publish(topic, sealed, qos=1, retain=True)


def read_ledger(fleet: Fleet) -> Ledger | None:
    topic, key = _topic_and_key(fleet.site)
    fleet.link.subscribe(topic)
    for message in fleet.catch_up():
        if message.topic == topic:
            return Ledger.parse(crypto.unseal(message.payload, key, topic), "The list of removals")
    return None
