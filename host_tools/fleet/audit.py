"""Collect the doors' audit records.

The host sends an ack, and the door answers with its oldest records. The host stores them, and only
then acks those, which the door deletes. Either side may die at any point, and nothing is lost.
"""

import logging
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from edge import crypto
from edge.errors import MacegateError
from edge.link.client import Message
from edge.link.messages import Ack, Backlog
from host_tools.fleet.connection import Fleet
from host_tools.fleet.doors import Door
from host_tools.site.events import store_backlog

log = logging.getLogger(__name__)
_RETRY_SECONDS = 2.0


@dataclass
class _Asking:
    ack: Ack
    since: float
    sent: float | None = None


def collect(fleet: Fleet, doors: Collection[str], timeout: float) -> list[str]:
    """Empty these doors' outboxes. Gives those that are offline, or silent for ``timeout``."""
    online = {door for door, status in fleet.statuses.items() if status.online}
    asking = {door: _asking("", 0) for door in doors if door in online and door in fleet.doors}
    while waiting := [d for d in asking if time.monotonic() - asking[d].since < timeout]:
        for door in waiting:
            _ask(fleet, fleet.doors[door], asking[door])
        for message in fleet.receive(0.1):
            _hear(fleet, message, asking)
    return [door for door in doors if door in asking or door not in online]


def _asking(log_id: str, seq: int) -> _Asking:
    return _Asking(Ack(log=log_id, seq=seq, request=secrets.token_hex(8)), time.monotonic())


def _ask(fleet: Fleet, door: Door, asking: _Asking) -> None:
    if asking.sent is None or time.monotonic() - asking.sent > _RETRY_SECONDS:
        topic, asking.sent = door.topics.audit_ack, time.monotonic()
        fleet.link.publish(topic, crypto.seal(asking.ack.to_json(), door.shared_key, topic))


def _hear(fleet: Fleet, message: Message, asking: dict[str, _Asking]) -> None:
    door = fleet.sender(message)
    if not (door and door.id in asking and message.topic == door.topics.audit_backlog):
        return
    try:
        backlog = Backlog.verify(message.payload, door.public_key)
    except MacegateError as error:
        log.warning("Ignored on %s: %s", message.topic, error)
        return
    if backlog.request != asking[door.id].ack.request:  # a replay, or another command's answer
        return
    store_backlog(fleet.site, door.id, backlog, datetime.now(UTC))
    if backlog.records:
        asking[door.id] = _asking(backlog.log, backlog.records[-1].seq)
    else:
        del asking[door.id]
