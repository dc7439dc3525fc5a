"""What is said over MQTT. docs/mqtt.md describes each message."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field

from edge import crypto
from edge.access.reasons import Reason
from edge.access.verdict import LivenessResult
from edge.schema import Schema

NONCE_SECONDS = 2.0
"""How long a lock honours its own nonce, and so how long a decision lasts."""
_Time = Annotated[
    AwareDatetime, Field(gt=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]
_Seq = Annotated[int, Field(ge=0, lt=2**62)]


class Signed(Schema):
    """A message that a door signs, or the site."""

    def sign(self, private_key: str) -> bytes:
        return crypto.sign(self.to_json(), private_key)

    @classmethod
    def verify(cls, payload: bytes, public_key: str) -> Self:
        what = f"The {cls.__name__.lower()} message"
        content = crypto.verified(payload, public_key, what)
        return cls.parse(content, what, "run the same release everywhere")


class Decision(Signed):
    id: str
    door: str
    decision: Literal["accept", "reject"]
    person: str | None
    person_id: str | None
    reason: Reason
    score: float | None
    liveness: LivenessResult
    time: _Time
    expires_at: _Time
    request_id: str | None = None
    nonce: str | None


class Entry(Decision):
    """A decision as the audit log keeps it, which only the host collects.

    Here a reject too names its person, if they were recognised or their card was shown.
    """

    operator: str | None = None
    """Who ordered an open or a capture."""


class Status(Signed):
    online: bool
    time: _Time | None = None
    camera: str | None = None
    fps: float | None = None
    bundle: int | None = Field(default=None, ge=1)
    """The version that is deciding."""
    bundle_id: str | None = None
    """The hash of its manifest: a site restored from a backup can use a version twice."""
    bundle_stored: bool = False
    """Whether that version is also the one that a restart would load."""
    bundle_arriving: int | None = None
    people: int | None = None
    stack_layers: int | None = None
    """None where the network gives an embedding, which has no plane to refine."""
    liveness: bool | None = None
    paused: bool = False
    log_only: bool = False
    require_claim: bool = False
    problems: tuple[str, ...] = ()


class Alarm(StrEnum):
    FORCED_OPEN = "forced_open"
    HELD_OPEN = "held_open"
    EXIT_STUCK = "exit_stuck"


class LockStatus(Schema):
    online: bool
    relay: bool = False
    """Whether the relay is holding the door unlocked."""
    contact: Literal["open", "closed"] | None = None
    """None where no door contact is wired."""
    alarms: tuple[Alarm, ...] = ()


class LockAlert(Schema):
    alert: Alarm
    door: str
    seconds_ago: float
    """Since it began: an alarm in an outage is sent when the broker is back."""


class Record(Schema):
    seq: _Seq
    decision: Entry


class Backlog(Signed):
    """The oldest records that the host has not acknowledged."""

    format: Literal[1]
    log: str
    """Names the door's outbox. A new outbox numbers its records from 1 again."""
    request: str
    records: tuple[Record, ...]


class Ack(Schema):
    """The host holds every record of ``log`` up to ``seq``, and asks for the next ones."""

    log: str
    seq: _Seq
    request: str = Field(max_length=64)


class Challenge(Schema):
    nonce: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
