"""What a door has decided, before it is signed and sent."""

from dataclasses import dataclass

from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.verdict import LivenessResult


@dataclass(frozen=True)
class Outcome:
    reason: Reason
    person: Person | None = None
    """Who was recognised, or whose card was shown, whether or not they may pass."""
    score: float | None = None
    liveness: LivenessResult = LivenessResult.NOT_CHECKED
    request_id: str | None = None
    operator: str | None = None

    @property
    def accepted(self) -> bool:
        return self.reason in (Reason.MATCH, Reason.OPENED)
