"""Carry out what comes on ``command``: a controller's pauses and claims, and the site's orders."""

import base64
import logging
import secrets
import time

from edge import crypto
from edge.access.outcome import Outcome
from edge.access.reasons import Reason
from edge.access.recent import Recent
from edge.capture import Sitting
from edge.config import EdgeConfig
from edge.doorkeeper import Doorkeeper
from edge.errors import MacegateError
from edge.link.client import Link, Message
from edge.link.commands import (
    CAPTURE_FACES,
    MAX_JPEG,
    ORDER_SECONDS,
    Capture,
    CapturedFace,
    Claim,
    NonceRequest,
    Open,
    Order,
    Pause,
    Reply,
    parse_command,
)
from edge.link.reporter import Reporter
from edge.link.topics import Topics

log = logging.getLogger(__name__)
CLAIMS_A_MINUTE = 120
"""Each costs a write to the door's card."""
_NONCES = 64


class Desk:
    def __init__(
        self, config: EdgeConfig, link: Link, keeper: Doorkeeper, reporter: Reporter
    ) -> None:
        self._config, self._link, self._keeper, self._reporter = config, link, keeper, reporter
        self._topics = Topics.of(config.door)
        self._nonces = Recent(ORDER_SECONDS, _NONCES)
        self._claims = Recent(60, CLAIMS_A_MINUTE)
        self._sitting_for = ""
        self.sitting: Sitting | None = None
        """A capture under way. It gets the frames, and nobody is judged."""

    def hear(self, message: Message) -> None:
        match command := parse_command(message.payload, self._config.keys.site_public):
            case Pause():
                self._keeper.paused_until = message.received + command.seconds
                log.info("Paused for %g s.", command.seconds)
            case Claim():
                self._claim(command, message.received)
            case NonceRequest():
                if self._nonces.add(nonce := secrets.token_hex(16), time.monotonic()):
                    self._reply(Reply(request_id=command.request_id, nonce=nonce))
            case Open():
                self._admit(command)
                self._open(command)
            case Capture():
                self._admit(command)
                self._start_capture(command)

    def _claim(self, claim: Claim, received: float) -> None:
        if not self._claims.add(claim.request_id, time.monotonic()):
            raise MacegateError(
                f"Ignored a claim that repeats a request_id, or is over {CLAIMS_A_MINUTE} in a "
                "minute; check the controller."
            )
        judge = self._keeper.judge
        holder = claim.holder(judge.people) if judge else None
        if self.sitting:
            answers = [Outcome(Reason.CAPTURING, holder, request_id=claim.request_id)]
        else:
            answers = self._keeper.claim(claim.request_id, holder, received)
        for answer in answers:
            self._reporter.decide(answer)

    def _admit(self, order: Order) -> None:
        if order.door != self._config.door or not self._nonces.take(order.nonce, time.monotonic()):
            raise MacegateError("Ignored an order that is late, used, or for another door.")

    def _open(self, order: Open) -> None:
        decision, sent = self._reporter.decide(Outcome(Reason.OPENED, operator=order.operator))
        problem = None
        if self._config.access.log_only:
            problem = "It is set only to keep a log; set `log_only = false` in its edge.toml."
        elif not sent:
            problem = "It lost the broker; try again."
        self._reply(Reply(request_id=order.request_id, decision_id=decision.id, problem=problem))

    def _start_capture(self, order: Capture) -> None:
        if self.sitting:
            problem = "It is capturing for someone else; try again in a minute."
            self._reply(Reply(request_id=order.request_id, problem=problem))
            return
        for answer in self._keeper.interrupt():
            self._reporter.decide(answer)
        self._reporter.record(Outcome(Reason.CAPTURING, operator=order.operator))
        finder, near = self._keeper.watcher.finder, self._config.visit.near_pixels
        self.sitting = Sitting(finder, near, CAPTURE_FACES, time.monotonic() + order.seconds)
        self._sitting_for = order.request_id

    def finish_capture(self, now: float, camera: str) -> None:
        """Send the faces, once there are enough or time is up. ``camera`` is its health."""
        if not (self.sitting and self.sitting.is_over(now)):
            return
        sitting, self.sitting, topic = self.sitting, None, self._topics.capture
        for shot in sitting.shots:
            jpeg = base64.b64encode(shot.jpeg(MAX_JPEG)).decode()
            face = CapturedFace(
                request_id=self._sitting_for, points=shot.points.tolist(), jpeg=jpeg
            )
            self._link.publish(topic, crypto.seal(face.to_json(), self._config.keys.shared, topic))
        why = sitting.hindrance if camera == "ok" else "Its camera fails; see `macegate status`."
        faces = len(sitting.shots)
        self._reply(
            Reply(request_id=self._sitting_for, faces=faces, problem=None if faces else why)
        )
        log.info("Faces captured for enrolment: %d.", faces)

    def _reply(self, reply: Reply) -> None:
        self._link.publish(self._topics.reply, reply.sign(self._config.keys.door_private))
