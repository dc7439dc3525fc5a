"""The host on the broker, keeping up with what each door says of itself."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from edge.errors import MacegateError
from edge.link.client import Link, Message
from edge.link.messages import LockStatus, Status
from edge.link.topics import Topics
from host_tools.fleet.doors import account, all_doors
from host_tools.site.settings import settings_of
from host_tools.site.store import Site

log = logging.getLogger(__name__)
_ANSWER_SECONDS = 10.0
_ANY_DOOR = Topics.of("+")


class Fleet:
    def __init__(self, site: Site, link: Link) -> None:
        self.site, self.link = site, link
        self.doors = {door.id: door for door in all_doors(site)}
        self.statuses: dict[str, Status] = {}
        self.locks: dict[str, LockStatus] = {}

    def receive(self, timeout: float) -> Iterator[Message]:
        """Take in statuses, and hand on every other message."""
        for message in self.link.receive(timeout):
            door = self.doors.get(message.topic.split("/")[1])
            try:
                if door and message.topic == door.topics.status:
                    self._note(door.id, Status.verify(message.payload, door.public_key))
                elif door and message.topic == door.topics.lock_status:
                    self.locks[door.id] = LockStatus.parse(message.payload, "A lock's status")
                else:
                    yield message
            except MacegateError as error:
                log.warning("Ignored on %s: %s", message.topic, error)

    def catch_up(self) -> None:
        """Wait for the retained statuses, which a broker sends ahead of our own echo."""
        echo = f"macegate/_host/{secrets.token_hex(8)}"
        self.link.subscribe(echo)
        self.link.publish(echo, b"echo", qos=1)
        deadline = time.monotonic() + _ANSWER_SECONDS
        while not [message for message in self.receive(0.1) if message.topic == echo]:
            if time.monotonic() > deadline:
                raise MacegateError(
                    self.link.problem
                    or "The broker drops the host's messages; let its account use macegate/#."
                )

    def _note(self, door_id: str, status: Status) -> None:
        self.statuses[door_id] = status
        confirmed = status.bundle if status.bundle_stored else None
        if status.online and confirmed != self.doors[door_id].confirmed:
            self.doors[door_id] = replace(self.doors[door_id], confirmed=confirmed)
            with self.site.db:
                query = "UPDATE doors SET confirmed = ? WHERE id = ?"
                self.site.db.execute(query, (confirmed, door_id))


@contextmanager
def connect(site: Site) -> Iterator[Fleet]:
    settings = settings_of(site)
    broker = settings.broker
    if broker.username is None:
        broker = broker.model_copy(update=vars(account(settings, "host")))
    topics = _ANY_DOOR.status, _ANY_DOOR.lock_status
    with Link(broker, f"macegate-host-{secrets.token_hex(4)}", topics) as link:
        if not link.wait_connected(_ANSWER_SECONDS):
            raise MacegateError(link.problem)
        fleet = Fleet(site, link)
        fleet.catch_up()
        yield fleet
