"""From visits and claims to outcomes: one answer for each claim, and the rules for each match."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from edge.access.outcome import Outcome
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.rules import AccessSettings, refusal
from edge.access.verdict import Verdict
from edge.cameras.base import Frame
from edge.judge import Judge
from edge.watcher import VisitSettings, Watcher

FRESH_SECONDS = 0.5
"""No older frame is judged, and an accept that took as long again is withdrawn."""


@dataclass(frozen=True)
class Clocks:
    monotonic: Callable[[], float]
    trusted: Callable[[], datetime | None]
    """The date and time, or None while they cannot be believed."""


@dataclass
class _Claim:
    request_id: str
    person: Person
    deadline: float
    """For a visit to start. One that has started may finish."""
    reason: Reason = Reason.NO_FACE


class Doorkeeper:
    def __init__(
        self,
        door: str,
        judge: Judge | None,
        visit: VisitSettings,
        access: AccessSettings,
        clocks: Clocks,
    ) -> None:
        self._door, self._visit, self._access, self._clocks = door, visit, access, clocks
        self._claim: _Claim | None = None
        self.paused_until = -math.inf
        self.watcher = Watcher(judge, visit)
        self._take_note(judge)

    def use(self, judge: Judge | None, *, afresh: bool = False) -> None:
        """Change bundles. ``afresh`` also forgets who is in view."""
        if afresh:
            self.watcher = Watcher(judge, self._visit)
        else:
            self.watcher.use(judge)
            self.watcher.resume(self._clocks.monotonic())
        self._take_note(judge)

    def _take_note(self, judge: Judge | None) -> None:
        self.judge, people = judge, judge.people if judge else ()
        self._places = {person.id: place for place, person in enumerate(people)}
        self.needs_clock = any(
            refusal(person, self._door, None) is Reason.CLOCK_UNTRUSTED for person in people
        )

    @property
    def paused(self) -> bool:
        return self._clocks.monotonic() < self.paused_until

    def claim(self, request_id: str, person: Person | None, received: float) -> list[Outcome]:
        """Check the next face against ``person``. Gives the answers that need not wait for it."""
        answers = self.interrupt()
        if self.judge is None:
            return [*answers, Outcome(Reason.NO_BUNDLE, request_id=request_id)]
        if self.paused or person is None:
            reason = Reason.PAUSED if self.paused else Reason.UNKNOWN_CLAIM
            return [*answers, Outcome(reason, person, request_id=request_id)]
        self.watcher.drop_visit()
        self._claim = _Claim(request_id, person, received + self._access.claim_seconds)
        return answers

    def interrupt(self) -> list[Outcome]:
        """Answer the claim that waits, if one does."""
        if self._claim is None:
            return []
        self.watcher.end_visit(self._clocks.monotonic())  # or a new card would dodge the back-off
        return [self._answer(self._claim, Outcome(Reason.INTERRUPTED))]

    def see(self, frame: Frame) -> list[Outcome]:
        ended = self.tick(frame.time)  # first: a claim may have run out since the last frame
        claimed = self._claim.person.id if self._claim else None
        hold = Reason.CLAIM_REQUIRED if self._access.require_claim and not claimed else None
        hold = Reason.PAUSED if self.paused else hold
        return ended + self._settle(self.watcher.see(frame, hold=hold, claimed=claimed), frame.time)

    def tick(self, now: float) -> list[Outcome]:
        return self._settle(self.watcher.tick(now), now)

    def _settle(self, verdicts: list[Verdict], now: float) -> list[Outcome]:
        outcomes = []
        for verdict in verdicts:
            outcome = self._under_rules(verdict, now)
            if (claim := self._claim) is None:
                outcomes.append(outcome)
            elif len(verdict.scores) or now >= claim.deadline:
                place = self._places.get(claim.person.id) if len(verdict.scores) else None
                score = None if place is None else round(float(verdict.scores[place]), 3)
                outcomes.append(self._answer(claim, replace(outcome, score=score)))
            else:  # a glimpse that was not fit to judge does not use up the claim
                claim.reason = verdict.reason
        if (claim := self._claim) and now >= claim.deadline and not self.watcher.visiting:
            outcomes.append(self._answer(claim, Outcome(claim.reason)))
        return outcomes

    def _answer(self, claim: _Claim, outcome: Outcome) -> Outcome:
        self._claim = None
        self.watcher.drop_visit()
        return replace(outcome, person=outcome.person or claim.person, request_id=claim.request_id)

    def _under_rules(self, verdict: Verdict, captured: float) -> Outcome:
        outcome = Outcome(verdict.reason, None, verdict.score, verdict.liveness)
        if self.judge is None or verdict.reason not in (Reason.MATCH, Reason.NOT_LIVE):
            return outcome
        person = self.judge.people[int(verdict.scores.argmax())]
        if verdict.reason is Reason.NOT_LIVE:
            reason = None
        elif self._access.require_claim and self._claim is None:
            reason = Reason.CLAIM_REQUIRED  # an earlier visit in this frame took the claim
        elif self._clocks.monotonic() - captured > 2 * FRESH_SECONDS:
            self.watcher.withdraw(person.id)
            reason = Reason.STALE_FRAME
        else:
            reason = refusal(person, self._door, self._clocks.trusted())
        return replace(outcome, reason=reason or verdict.reason, person=person)
