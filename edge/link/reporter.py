"""What the door says: decisions, prompts, alerts and its status."""

import json
import logging
import math
import secrets
import time
from datetime import UTC, datetime, timedelta

from edge.access.person import Person
from edge.access.verdict import Verdict
from edge.link.client import Link
from edge.link.messages import NONCE_SECONDS, Decision, Entry, Status
from edge.link.outbox import Outbox
from edge.link.topics import Topics
from edge.watcher import Prompt

log = logging.getLogger(__name__)
_STATUS_SECONDS = 10.0


class Reporter:
    def __init__(self, link: Link, door: str, private_key: str, outbox: Outbox) -> None:
        self._link, self._door, self._key, self._outbox = link, door, private_key, outbox
        self._topics = Topics.of(door)
        self._prompt = Prompt.NONE
        self._said: tuple[int, Status] | None = None
        self._said_at = -math.inf
        self._frames = 0
        self._fps: float | None = None
        self.nonce: str | None = None
        """The lock's latest."""

    def decide(self, verdict: Verdict, person: Person | None) -> None:
        now = datetime.now(UTC)
        decision = Decision(
            id=secrets.token_hex(16),
            door=self._door,
            decision=verdict.decision,
            person=person.name if person else None,
            person_id=person.id if person else None,
            reason=verdict.reason,
            score=verdict.score,
            liveness=verdict.liveness,
            time=now,
            expires_at=now + timedelta(seconds=NONCE_SECONDS),
            nonce=self.nonce,
        )
        self._outbox.add(Entry(**dict(decision)))  # first, so that no power cut leaves an unlock unrecorded
        sent = self._link.publish(self._topics.decision, decision.sign(self._key))
        # Unsigned and without the nonce, so that no lock can take the record for a decision.
        record = decision.model_dump_json(exclude={"nonce", "expires_at"})
        self._link.publish(self._topics.audit, record.encode(), qos=1)
        outcome = "sent" if sent else "recorded, but not sent"
        said = f"{verdict.decision} ({verdict.reason}, score {verdict.score})"
        log.info("Decision %s: %s, %s.", decision.id, said, outcome)

    def prompt(self, prompt: Prompt) -> None:
        if prompt != self._prompt:
            self._prompt = prompt
            self._link.publish(self._topics.prompt, json.dumps({"prompt": prompt}).encode())

    def alert_backoff(self, seconds: float) -> None:
        log.warning("Five rejects in a minute: backing off for %g s.", seconds)
        alert = {"alert": "repeated_rejects", "door": self._door, "backoff_seconds": seconds}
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
