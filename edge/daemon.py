"""The door: one loop that looks, decides and listens."""

import logging
import math
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from edge import crypto
from edge.access.outcome import Outcome
from edge.access.prompt import Prompt
from edge.cameras.base import Frame
from edge.cameras.sources import is_replay, open_camera
from edge.clock import clock_problem, trusted_time
from edge.config import EdgeConfig
from edge.doorkeeper import FRESH_SECONDS, Clocks, Doorkeeper
from edge.errors import MacegateError
from edge.link.client import Link, Message, client_id
from edge.link.desk import Desk
from edge.link.intake import Intake
from edge.link.messages import Ack, Challenge, Status
from edge.link.outbox import Outbox
from edge.link.reporter import Reporter
from edge.link.shelf import Shelf
from edge.link.topics import Topics
from edge.service import notify, release_memory

log = logging.getLogger(__name__)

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
        door.announce(door.keeper.interrupt())


class _Door:
    def __init__(self, config: EdgeConfig, state: Path, link: Link) -> None:
        keys = config.keys
        self._config, self._link, self._topics = config, link, Topics.of(config.door)
        self._outbox = Outbox(state / "audit.db")
        self._intake = Intake(link, self._topics, Shelf(state), keys.site_public, keys.shared)
        self._reporter = Reporter(
            link, config.door, keys.door_private, self._outbox, log_only=config.access.log_only
        )
        clocks = Clocks(time.monotonic, lambda: trusted_time(config.access.clock_marker))
        self.keeper = Doorkeeper(
            config.door, self._intake.judge, config.visit, config.access, clocks
        )
        self._desk = Desk(config, link, self.keeper, self._reporter)
        self._chores_at = -math.inf
        self._backoffs = 0
        self._logged: set[str] = set()

    def open_camera(self) -> None:
        self.camera = open_camera(self._config.camera)

    def step(self) -> None:
        frame = self.camera.newest(timeout=0.1)
        for message in self._link.receive():
            self._hear(message)
            if self._intake.judge is not self.keeper.judge:  # at once: a claim may be next
                self._take_up_bundle()
                frame = None
        now = time.monotonic()
        self._look(frame if frame and now - frame.time <= FRESH_SECONDS else None, now)
        if now - self._chores_at >= _CHORES_SECONDS:
            self._chores_at = now
            notify("WATCHDOG=1")
            self._intake.store()
            self._outbox.save()
        self._report_status()

    def _look(self, frame: Frame | None, now: float) -> None:
        watcher, sitting = self.keeper.watcher, self._desk.sitting
        if frame:
            self._reporter.count_frame()
        if frame and sitting:
            sitting.see(frame)
        self.announce(self.keeper.see(frame) if frame and not sitting else self.keeper.tick(now))
        if watcher.backoffs > self._backoffs:
            self._reporter.alert_backoff(self._config.visit.backoff_seconds)
        self._backoffs = watcher.backoffs
        self._desk.finish_capture(now, self.camera.health)
        self._reporter.prompt(Prompt.CAPTURING if self._desk.sitting else watcher.prompt)

    def announce(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            self._reporter.decide(outcome)

    def _take_up_bundle(self) -> None:
        if replay := is_replay(self._config.camera.source):  # start over, to show what it does
            self.camera.close()
            self.open_camera()
        self.keeper.use(self._intake.judge, afresh=replay)
        release_memory()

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
                self._desk.hear(message)
            elif message.topic == topics.audit_ack:
                ack = Ack.parse(
                    crypto.unseal(message.payload, keys.shared, message.topic), "An ack"
                )
                backlog = self._outbox.answer(ack)
                self._link.publish(topics.audit_backlog, backlog.sign(keys.door_private))
        except MacegateError as error:
            log.warning("%s", error)

    def _report_status(self) -> None:
        intake, judge, camera = self._intake, self._intake.judge, self.camera.health
        access = self._config.access
        clock = clock_problem(access.clock_marker) if self.keeper.needs_clock else None
        faults = intake.bundle_problem, intake.disk_problem, *self._outbox.problems, clock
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
                stack_layers=judge.gallery.stack.depth if judge and judge.gallery.stack else None,
                liveness=self._config.visit.liveness,
                paused=self.keeper.paused,
                log_only=access.log_only,
                require_claim=access.require_claim,
                problems=tuple(problems),
            )
        )
