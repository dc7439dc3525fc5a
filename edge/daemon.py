"""The door: one loop that looks, decides and listens."""

import logging
import math
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from edge import crypto
from edge.access.verdict import Reason, Verdict
from edge.cameras.sources import is_replay, open_camera
from edge.config import EdgeConfig
from edge.errors import MacegateError
from edge.link.client import Link, Message, client_id
from edge.link.intake import Intake
from edge.link.messages import Ack, Challenge, Command, Status
from edge.link.outbox import Outbox
from edge.link.reporter import Reporter
from edge.link.shelf import Shelf
from edge.link.topics import Topics
from edge.service import notify, release_memory
from edge.watcher import Watcher

log = logging.getLogger(__name__)

FRESH_SECONDS = 0.5
"""No older frame is judged, and an accept that took as long again is withdrawn."""
_CHORES_SECONDS = 1.0


def run(config: EdgeConfig, state: Path, stop: threading.Event) -> None:
    topics = Topics.of(config.door)
    heard = topics.bundle_manifest, topics.challenge, topics.command, topics.audit_ack
    will = topics.status, Status(online=False).sign(config.keys.door_private)
    name = client_id("door", config.door, crypto.public_key(config.keys.door_private))
    link = Link(config.broker, name, heard, will)
    door = _Door(config, state, link)
    with link, ExitStack() as stack:
        if is_replay(config.camera.source):
            link.wait_connected(3)  # or its first decisions would go nowhere
        door.open_camera()
        stack.callback(lambda: door.camera.close())  # noqa: PLW0108  (it may be replaced)
        notify("READY=1")
        while not stop.is_set():
            door.step()
        notify("STOPPING=1")


class _Door:
    def __init__(self, config: EdgeConfig, state: Path, link: Link) -> None:
        keys = config.keys
        self._config, self._link, self._topics = config, link, Topics.of(config.door)
        self._outbox = Outbox(state / "audit.db")
        self._intake = Intake(link, self._topics, Shelf(state), keys.site_public, keys.shared)
        self._reporter = Reporter(link, config.door, keys.door_private, self._outbox)
        self._paused_until = self._chores_at = -math.inf
        self._logged: set[str] = set()

    def open_camera(self) -> None:
        self._watcher = Watcher(self._intake.judge, self._config.visit)
        self.camera = open_camera(self._config.camera)

    def step(self) -> None:
        frame = self.camera.newest(timeout=0.1)
        running = self._intake.bundle_id
        for message in self._link.receive():
            self._hear(message)
        if self._intake.bundle_id != running:
            self._take_up_bundle()
            return
        now, backoffs = time.monotonic(), self._watcher.backoffs
        if frame is None or now - frame.time > FRESH_SECONDS:
            self._announce(self._watcher.tick(now), now)
        else:
            self._reporter.count_frame()
            self._announce(self._watcher.see(frame, paused=now < self._paused_until), frame.time)
        if self._watcher.backoffs != backoffs:
            self._reporter.alert_backoff(self._config.visit.backoff_seconds)
        self._reporter.prompt(self._watcher.prompt)
        if now - self._chores_at >= _CHORES_SECONDS:
            self._chores_at = now
            notify("WATCHDOG=1")
            self._intake.store()
            self._outbox.save()
        self._report_status(now)

    def _take_up_bundle(self) -> None:
        if is_replay(self._config.camera.source):  # start over, to show what the bundle does
            self.camera.close()
            self.open_camera()
        else:
            self._watcher.use(self._intake.judge)
        release_memory()

    def _announce(self, verdicts: list[Verdict], captured: float) -> None:
        for verdict in verdicts:
            person = self._intake.judge.accepted(verdict) if self._intake.judge else None
            if person and time.monotonic() - captured > 2 * FRESH_SECONDS:
                self._watcher.withdraw(person.id)
                late = Verdict(Reason.STALE_FRAME, verdict.scores, verdict.liveness)
                self._reporter.decide(late, None)
            else:
                self._reporter.decide(verdict, person)

    def _hear(self, message: Message) -> None:
        topics, keys = self._topics, self._config.keys
        try:
            if message.topic.startswith((topics.bundle_manifest, topics.bundle_piece)):
                self._intake.handle(message)
            elif message.retained:
                log.warning("Ignored a retained message on %s.", message.topic)
            elif message.topic == topics.challenge:
                self._reporter.nonce = Challenge.parse(message.payload, "A challenge").nonce
            elif message.topic == topics.command:
                seconds = Command.parse(message.payload, "A command").seconds
                self._paused_until = message.received + seconds
                log.info("Paused for %g s.", seconds)
            elif message.topic == topics.audit_ack:
                ack = Ack.parse(
                    crypto.unseal(message.payload, keys.shared, message.topic), "An ack"
                )
                backlog = self._outbox.answer(ack)
                self._link.publish(topics.audit_backlog, backlog.sign(keys.door_private))
        except MacegateError as error:
            log.warning("%s", error)

    def _report_status(self, now: float) -> None:
        intake, judge, camera = self._intake, self._intake.judge, self.camera.health
        faults = intake.bundle_problem, intake.disk_problem, *self._outbox.problems
        problems = [fault for fault in faults if fault]
        current = {*problems, self._link.problem or "Connected to the broker.", f"Camera: {camera}"}
        for line in sorted(current - self._logged):
            log.info("%s", line)
        self._logged = current
        self._reporter.status(
            Status(
                online=True,
                camera=camera,
                bundle=judge.version if judge else None,
                bundle_id=intake.bundle_id,
                bundle_stored=intake.stored,
                bundle_arriving=intake.arriving,
                people=len(judge.people) if judge else None,
                liveness=self._config.visit.liveness,
                paused=now < self._paused_until,
                problems=tuple(problems),
            )
        )
