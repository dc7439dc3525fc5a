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
from host_tools.fleet.doors import Door, all_doors, host_account
from host_tools.site import bundles
from host_tools.site.settings import settings_of
from host_tools.site.store import Site

log = logging.getLogger(__name__)
_ANSWER_SECONDS = 10.0
_ANY_DOOR = Topics.of("+")
_CREDIBLE_LEAD = 1_000_000
"""A door's version can raise the site's, but a stolen door must not run it out of numbers."""
ECHO = "macegate/_host"


class Fleet:
    def __init__(self, site: Site, link: Link) -> None:
        self.site, self.link = site, link
        self.statuses: dict[str, Status] = {}
        self.locks: dict[str, LockStatus] = {}
        self.news: set[str] = set()
        """The doors that have decided or come online, until whoever waits for that clears it."""
        self.unlocked: set[str] = set()
        """Likewise, the doors whose relay has been on, however briefly."""
        self.reload_doors()

    def reload_doors(self) -> None:
        self.doors = {door.id: door for door in all_doors(self.site)}

    def sender(self, message: Message) -> Door | None:
        return self.doors.get(message.topic.split("/")[1])

    def receive(self, timeout: float) -> Iterator[Message]:
        """Take in statuses, and hand on every other message."""
        for message in self.link.receive(timeout):
            door = self.sender(message)
            try:
                if door and message.topic == door.topics.status:
                    self._note(door.id, Status.verify(message.payload, door.public_key))
                elif door and message.topic == door.topics.lock_status:
                    self.locks[door.id] = LockStatus.parse(message.payload, "A lock's status")
                    if self.locks[door.id].relay:
                        self.unlocked.add(door.id)
                elif door and message.topic == door.topics.audit:
                    self.news.add(door.id)
                else:
                    yield message
            except MacegateError as error:
                log.warning("Ignored on %s: %s", message.topic, error)

    def catch_up(self) -> list[Message]:
        """Wait for what is retained, which a broker sends ahead of our own echo."""
        echo = f"{ECHO}/{secrets.token_hex(8)}"
        self.link.subscribe(echo)
        deadline = time.monotonic() + _ANSWER_SECONDS
        heard: list[Message] = []
        while True:
            # Again and again, as amqtt may subscribe us late. At QoS 0 it would jump the queue.
            self.link.publish(echo, b"echo", qos=1)
            heard += self.receive(0.2)
            if any(message.topic == echo for message in heard):
                return heard
            if time.monotonic() > deadline:
                raise MacegateError(
                    self.link.problem
                    or "The broker drops the host's messages; let its account use macegate/#."
                )

    def _note(self, door_id: str, status: Status) -> None:
        door, earlier = self.doors[door_id], self.statuses.get(door_id)
        self.statuses[door_id] = status
        if status.online and not (earlier and earlier.online):
            self.news.add(door_id)
        version, digest = (status.bundle, status.bundle_id) if status.bundle_stored else (None,) * 2
        if not status.online or (version, digest) == (door.confirmed, door.confirmed_id):
            return
        if (version or 0) < bundles.next_version(self.site) + _CREDIBLE_LEAD:
            self.doors[door_id] = replace(door, confirmed=version, confirmed_id=digest)
            with self.site.db:
                query = "UPDATE doors SET confirmed = ?, confirmed_id = ? WHERE id = ?"
                self.site.db.execute(query, (version, digest, door_id))


@contextmanager
def connect(site: Site, *, audit: bool = False) -> Iterator[Fleet]:
    settings = settings_of(site)
    broker = settings.broker.model_copy(update=vars(host_account(settings)))
    topics = [_ANY_DOOR.status, _ANY_DOOR.lock_status]
    if audit:
        topics += [_ANY_DOOR.audit, _ANY_DOOR.audit_backlog]
    with Link(broker, f"macegate-host-{secrets.token_hex(4)}", topics) as link:
        if not link.wait_connected(_ANSWER_SECONDS):
            raise MacegateError(link.problem)
        fleet = Fleet(site, link)
        fleet.catch_up()
        yield fleet
