"""From scores to accept or reject. Any doubt is a reject, with its reason."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

import numpy as np
from pydantic import Field

from edge.access.reasons import Reason
from edge.arrays import Floats
from edge.schema import Schema


class LivenessResult(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_CHECKED = "not_checked"


class Thresholds(Schema):
    """What the site's risk comes to, for its gallery and its channels."""

    still: float = Field(description="The score that accepts one picture.")
    visit: float = Field(description="The mean score that accepts a visit.")
    turned: float = Field(description="The score that each frame of a head turn must keep.")
    lead: float = Field(gt=0, description="How far the best score must be ahead of the next.")
    continuity: float = Field(description="The cosine of maps below which the face has changed.")


@dataclass(frozen=True, eq=False)
class Verdict:
    reason: Reason
    scores: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """For each person in the gallery; empty if no face was scored."""
    liveness: LivenessResult = LivenessResult.NOT_CHECKED

    @property
    def decision(self) -> Literal["accept", "reject"]:
        return "accept" if self.reason is Reason.MATCH else "reject"

    @property
    def person(self) -> int | None:
        """The accepted person's place in the gallery."""
        return int(self.scores.argmax()) if self.reason is Reason.MATCH else None

    @property
    def score(self) -> float | None:
        return round(float(self.scores.max()), 3) if len(self.scores) else None


def match(scores: Floats, threshold: float, lead: float) -> Verdict:
    if not len(scores):
        return Verdict(Reason.NOBODY_ENROLLED)
    if not np.isfinite(scores).all():
        return Verdict(Reason.BAD_SCORE)
    best = scores.max()
    if not best >= threshold:
        return Verdict(Reason.NO_MATCH, scores)
    # A rival who would be accepted too has to be left further behind than one who would not.
    close = (scores > best - lead) | ((scores >= threshold) & (scores > 0.8 * best))
    return Verdict(Reason.AMBIGUOUS if close.sum() > 1 else Reason.MATCH, scores)
