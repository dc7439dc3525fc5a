"""The lock's one loop: challenge, listen, drive the relay."""

import logging
import threading
import time
from collections.abc import Callable

from edge.errors import MacegateError
from edge.link.client import Link, Message, client_id
from edge.link.messages import Challenge, LockStatus
from edge.link.topics import Topics
from edge.lock.config import LockConfig
from edge.lock.latch import Latch
from edge.lock.relay import open_relay
from edge.service import notify

log = logging.getLogger(__name__)
_STEP_SECONDS = 0.05


def run(config: LockConfig, stop: threading.Event) -> None:
    topics = Topics.of(config.door)
    will = topics.lock_status, LockStatus(online=False).to_json()
    name = client_id("lock", config.door, config.door_public_key)
    link = Link(config.broker, name, [topics.decision], will)
    with open_relay(config.relay) as drive, link:
        lock = _Lock(config, link, drive)
        notify("READY=1")
        try:
            while not stop.is_set():
                lock.step()
        finally:
            drive(False)  # now, as the goodbye to a silent broker takes seconds
        notify("STOPPING=1")


class _Lock:
    def __init__(self, config: LockConfig, link: Link, drive: Callable[[bool], None]) -> None:
        self._link, self._drive, self._topics = link, drive, Topics.of(config.door)
        self._latch = Latch(config.door, config.door_public_key, config.relay.pulse_seconds)
        self._unlocked = False
        self._said: tuple[int, bool] | None = None
        self._logged: str | None = ""

    def step(self) -> None:
        for message in self._link.receive(_STEP_SECONDS):
            self._hear(message)
            self._follow_latch()
        self._follow_latch()
        if self._logged != (problem := self._link.problem):
            self._logged = problem
            log.info("%s", problem or "Connected to the broker.")
        if nonce := self._latch.challenge(time.monotonic()):
            notify("WATCHDOG=1")
            self._link.publish(self._topics.challenge, Challenge(nonce=nonce).to_json())

    def _hear(self, message: Message) -> None:
        try:
            accept = self._latch.hear(message.payload, time.monotonic(), retained=message.retained)
        except MacegateError as error:
            log.warning("Refused: %s", error)
        else:
            if accept:
                log.info("Unlocking for decision %s.", accept.id)

    def _follow_latch(self) -> None:
        if self._unlocked != (unlocked := self._latch.unlocked(time.monotonic())):
            self._drive(unlocked)
            self._unlocked = unlocked
        if self._said != (current := (self._link.connections, unlocked)):
            status = LockStatus(online=True, relay=unlocked).to_json()
            if self._link.publish(self._topics.lock_status, status, qos=1, retain=True):
                self._said = current
