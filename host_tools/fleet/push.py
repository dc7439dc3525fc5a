"""Send the newest bundle to every door.

Each door gets the manifest and the pieces that it lacks, sealed for it alone. They are retained,
so a door that is offline fetches them when it returns, with no host running.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from edge import crypto
from edge.errors import MacegateError
from host_tools.fleet.connection import Fleet
from host_tools.fleet.doors import Door
from host_tools.fleet.ledger import leave_ledger
from host_tools.fleet.status import why_behind
from host_tools.site import bundles
from host_tools.site.store import Site

_SEND_SECONDS = 120.0
_QUEUED_BYTES = 2_000_000
"""Small changes for many doors share one wait for the broker; whole bundles do not pile up."""

Offer = tuple[Door, Mapping[str, bytes]]
"""A door, and its messages by topic, not yet sealed."""


@dataclass(frozen=True)
class Outcome:
    bundle: int
    confirmed: list[str]
    unconfirmed: dict[str, str]
    """Why not, by door."""
    sent_bytes: int


def push(fleet: Fleet, timeout: float) -> Outcome:
    """Wait up to ``timeout`` seconds, from when all is sent, for each door to confirm."""
    site = fleet.site
    signed, pieces = bundles.read_newest(site)
    version = bundles.manifest_of(site, signed).version
    offered: dict[str, tuple[int, str | None]] = {}
    sent, deadline = 0, None
    leave_ledger(fleet, version)
    while True:
        offers: list[Offer] = []
        for door in fleet.doors.values():
            # Offer again if the door turns out to hold something else, or the broker restarted.
            basis = fleet.link.connections, door.confirmed_id
            if offered.get(door.id) != basis and fleet.link.problem is None:
                offered[door.id] = basis
                lacking = pieces.keys() - _surely_held(site, door, version)
                wanted = {door.topics.piece(name): pieces[name] for name in lacking}
                offers.append((door, wanted | {door.topics.bundle_manifest: signed}))
        sent += retain_only(fleet, offers)
        behind = [door for door in fleet.doors.values() if not door.holds(signed)]
        deadline = deadline or time.monotonic() + timeout
        if not behind or time.monotonic() > deadline:
            break
        list(fleet.receive(0.05))
    if fleet.link.problem:
        raise MacegateError(fleet.link.problem)
    reasons = {door.id: why_behind(fleet.statuses.get(door.id), version) for door in behind}
    return Outcome(version, [name for name in fleet.doors if name not in reasons], reasons, sent)


def _surely_held(site: Site, door: Door, newest: int) -> set[str]:
    """The pieces of every bundle that the door may have by now: it updates with no host looking."""
    if door.confirmed is None or not door.holds(bundles.signed_manifest(site, door.confirmed)):
        return set()
    query = "SELECT manifest FROM bundles WHERE version BETWEEN ? AND ?"
    since = site.db.execute(query, (door.confirmed, newest))
    return set.intersection(*(bundles.manifest_of(site, signed).piece_ids for (signed,) in since))


def retain_only(fleet: Fleet, offers: Sequence[Offer]) -> int:
    """Leave these messages on the broker, and clear those doors' others. Gives the bytes sent."""
    db, link = fleet.site.db, fleet.link
    with db:  # noted first, so that a host that dies here still knows what to clear
        noted = [(door.id, topic) for door, wanted in offers for topic in wanted]
        db.executemany("INSERT OR IGNORE INTO retained VALUES (?, ?)", noted)
    sent, flushed, delivered, cleared = 0, 0, True, []
    for door, wanted in offers:
        left = db.execute("SELECT topic FROM retained WHERE door = ?", (door.id,))
        payloads = {topic: b"" for (topic,) in left if topic not in wanted}
        cleared += [(door.id, topic) for topic in payloads]
        payloads |= {t: crypto.seal(plain, door.shared_key, t) for t, plain in wanted.items()}
        for topic, data in payloads.items():
            delivered &= link.publish(topic, data, qos=1, retain=True)
        sent += sum(map(len, payloads.values()))
        if delivered and sent - flushed > _QUEUED_BYTES:
            delivered, flushed = link.flush(_SEND_SECONDS), sent
    if offers and delivered and link.flush(_SEND_SECONDS):
        with db:
            db.executemany("DELETE FROM retained WHERE door = ? AND topic = ?", cleared)
    return sent
