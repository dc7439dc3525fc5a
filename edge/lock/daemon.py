"""The lock's one loop: challenge, listen, read the switches, drive the pins.

Nothing in it waits for the broker, so the exit button and the alarms work without one.
"""

import logging
import threading
import time
from collections import deque
from contextlib import ExitStack

from edge.errors import MacegateError
from edge.link.client import Link, Message, client_id
from edge.link.messages import Alarm, Challenge, LockAlert, LockStatus
from edge.link.topics import Topics
from edge.lock.config import LockConfig
from edge.lock.latch import Latch
from edge.lock.light import Light
from edge.lock.panel import Panel, State
from edge.lock.pins import open_input, open_output
from edge.service import notify

log = logging.getLogger(__name__)
_STEP_SECONDS = 0.02
UNSENT_ALARMS = 100
"""The newest that are kept, in memory, through an outage."""


def run(config: LockConfig, stop: threading.Event) -> None:
    topics = Topics.of(config.door)
    will = topics.lock_status, LockStatus(online=False).to_json()
    name = client_id("lock", config.door, config.door_public_key)
    heard = [topics.decision, topics.prompt] if config.light else [topics.decision]
    link = Link(config.broker, name, heard, will)
    with ExitStack() as pins:
        lock = _Lock(config, link, pins)
        with link:
            notify("READY=1")
            try:
                while not stop.is_set():
                    lock.step()
            finally:
                lock.rest()  # now, as the goodbye to a silent broker takes seconds
            notify("STOPPING=1")


def make_safe(config: LockConfig) -> None:
    """Switch off every output, as a Pi keeps the levels of a program that was killed."""
    for settings in (config.relay, config.sounder, config.light):
        with open_output(settings):
            pass


class _Lock:
    def __init__(self, config: LockConfig, link: Link, pins: ExitStack) -> None:
        self._config, self._link, self._topics = config, link, Topics.of(config.door)
        self._relay, self._sounder, self._lamp = (
            pins.enter_context(open_output(settings))
            for settings in (config.relay, config.sounder, config.light)
        )
        self._pressed = pins.enter_context(open_input(config.exit_button))
        self._door_open = pins.enter_context(open_input(config.contact))
        self._latch = Latch(config.door, config.door_public_key, config.relay.pulse_seconds)
        self._panel = Panel(config, time.monotonic(), door_open=self._door_open())
        self._light, self._state = Light(), State()
        self._unsent: deque[tuple[Alarm, float]] = deque(maxlen=UNSENT_ALARMS)
        self._said: tuple[int, State] | None = None
        self._logged: str | None = ""

    def step(self) -> None:
        for message in self._link.receive(_STEP_SECONDS):
            self._hear(message)
            self._drive(time.monotonic())  # a flood of messages must not hold up the pins
        self._drive(time.monotonic())
        self._report()
        if nonce := self._latch.challenge(time.monotonic()):
            notify("WATCHDOG=1")
            self._link.publish(self._topics.challenge, Challenge(nonce=nonce).to_json())

    def rest(self) -> None:
        for switch in (self._relay, self._sounder, self._lamp):
            switch(False)

    def _hear(self, message: Message) -> None:
        now = time.monotonic()
        try:
            if message.topic == self._topics.prompt:
                if not message.retained:
                    self._light.hear(message.payload, now)
            elif accept := self._latch.hear(message.payload, now, retained=message.retained):
                log.info("Unlocking for decision %s.", accept.id)
        except MacegateError as error:
            log.warning("Refused: %s", error)

    def _drive(self, now: float) -> None:
        before, accepted = self._state, self._latch.unlocked(now)
        self._state = state = self._panel.step(
            now, accepted=accepted, pressed=self._pressed(), door_open=self._door_open()
        )
        self._relay(state.unlocked)
        self._sounder(bool(state.alarms))
        self._lamp(state.unlocked or self._light.lit(now))
        if state.exiting and not before.exiting:
            log.info("The exit button was pressed.")
        if state.open != before.open:
            log.info("The door is %s.", "open" if state.open else "closed")
        for alarm in state.alarms:
            if alarm not in before.alarms:
                log.warning("Alarm: %s.", alarm)
                self._unsent.append((alarm, now))

    def _report(self) -> None:
        link, state = self._link, self._state
        if self._logged != (problem := link.problem):
            self._logged = problem
            log.info("%s", problem or "Connected to the broker.")
        if problem:
            return
        if self._said != (current := (link.connections, state)):
            status = LockStatus(
                online=True,
                relay=state.unlocked,
                contact=("open" if state.open else "closed") if self._config.contact else None,
                alarms=state.alarms,
            )
            if link.publish(self._topics.lock_status, status.to_json(), qos=1, retain=True):
                self._said = current
        if self._unsent:
            alarm, began = self._unsent[0]
            age = round(time.monotonic() - began, 1)
            alert = LockAlert(alert=alarm, door=self._config.door, seconds_ago=age)
            if link.publish(self._topics.alert, alert.to_json(), qos=1):
                self._unsent.popleft()
