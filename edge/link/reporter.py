"""What the door says: decisions, prompts, alerts and its status."""

import json
import logging
import math
import secrets
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from edge.access.outcome import Outcome
from edge.access.prompt import Prompt
from edge.access.reasons import Reason
from edge.link.client import Link
from edge.link.messages import NONCE_SECONDS, Decision, Entry, Status
from edge.link.outbox import Outbox
from edge.link.topics import Topics

log = logging.getLogger(__name__)
_STATUS_SECONDS = 10.0


class Reporter:
    def __init__(
        self, link: Link, door: str, private_key: str, outbox: Outbox, *, log_only: bool = False
    ) -> None:
        self._link, self._door, self._key, self._outbox = link, door, private_key, outbox
        self._topics, self._log_only = Topics.of(door), log_only
        self._prompt = Prompt.NONE
        self._said: tuple[int, Status] | None = None
        self._said_at = -math.inf
        self._frames = 0
        self._fps: float | None = None
        self.nonce: str | None = None
        """The lock's latest."""

    def decide(self, outcome: Outcome) -> tuple[Decision, bool]:
        """Record a decision and publish it. Gives it, and whether it was sent."""
        if self._log_only and outcome.accepted:
            outcome = replace(outcome, reason=Reason.LOG_ONLY)
        decision = self._keep(outcome)  # first, so that no power cut leaves an unlock unrecorded
        sent = not self._log_only and self._link.publish(
            self._topics.decision, decision.sign(self._key)
        )
        self._tell_audit(decision)
        said = f"{decision.decision} ({decision.reason}, score {decision.score})"
        fate = "sent" if sent else "recorded, but not sent"
        log.info("Decision %s: %s, %s.", decision.id, said, fate)
        return decision, sent

    def record(self, outcome: Outcome) -> None:
        """For the audit log alone."""
        self._tell_audit(self._keep(outcome))

    def _keep(self, outcome: Outcome) -> Decision:
        now, person = datetime.now(UTC), outcome.person
        nobody = {"person": None, "person_id": None}
        named = {"person": person.name, "person_id": person.id} if person else nobody
        decision = Decision(
            id=secrets.token_hex(16),
            door=self._door,
            decision="accept" if outcome.accepted else "reject",
            **named if outcome.accepted else nobody,
            reason=outcome.reason,
            score=outcome.score,
            liveness=outcome.liveness,
            time=now,
            expires_at=now + timedelta(seconds=NONCE_SECONDS),
            request_id=outcome.request_id,
            nonce=self.nonce,
        )
        self._outbox.add(Entry(**dict(decision) | named, operator=outcome.operator))
        return decision

    def _tell_audit(self, decision: Decision) -> None:
        # Unsigned and without the nonce, so that no lock can take the record for a decision.
        record = decision.model_dump_json(exclude={"nonce", "expires_at"})
        self._link.publish(self._topics.audit, record.encode(), qos=1)

    def prompt(self, prompt: Prompt) -> None:
        if prompt != self._prompt:
            self._prompt = prompt
            self._link.publish(self._topics.prompt, json.dumps({"prompt": prompt}).encode())

    def alert_backoff(self, seconds: float) -> None:
        log.warning("Five rejects in a minute: backing off for %g s.", seconds)
        alert = {"alert": "repeated_rejects", "door": self._door, "backoff_seconds": seconds}
        if not self._log_only:
            self._link.publish(self._topics.alert, json.dumps(alert).encode(), qos=1)

    def count_frame(self) -> None:
        self._frames += 1

    def status(self, status: Status) -> None:
        """Publish on a change or a new connection, and now and then for the frame rate."""
        now, current = time.monotonic(), (self._link.connections, status)
        due = now - self._said_at >= _STATUS_SECONDS
        if due:
            self._fps = round(self._frames / (now - self._said_at), 1)
            self._said_at, self._frames = now, 0
        if due or current != self._said:
            self._said = current
            dated = status.model_copy(update={"fps": self._fps, "time": datetime.now(UTC)})
            payload = dated.sign(self._key)
            self._link.publish(self._topics.status, payload, qos=1, retain=True)
