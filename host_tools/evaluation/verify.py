"""The door's judgement of a file, offline."""

import math
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from edge.access.reasons import Reason
from edge.access.rules import refusal
from edge.access.verdict import LivenessResult, Verdict
from edge.bundle import Bundle
from edge.cameras.replay import read_frames
from edge.errors import MacegateError
from edge.judge import Judge
from edge.watcher import VisitSettings, Watcher
from host_tools.site.names import name_key
from host_tools.site.photos import is_video, read_photo


def visits_in(path: Path, judge: Judge, settings: VisitSettings) -> list[Verdict]:
    watcher = Watcher(judge, settings)
    return [v for frame in read_frames(path) for v in watcher.see(frame)] + watcher.tick(math.inf)


def _closeness(verdict: Verdict) -> tuple[bool, bool, float]:
    score = -math.inf if verdict.score is None else verdict.score
    return verdict.reason is Reason.MATCH, verdict.reason is Reason.NOT_LIVE, score


def judge_file(path: Path, judge: Judge) -> Verdict:
    """For a video, the visit that came closest to an accept, and whether any visit was live."""
    if not is_video(path):
        return judge.still(read_photo(path))
    visits = visits_in(path, judge, VisitSettings())
    live = any(visit.liveness is LivenessResult.PASSED for visit in visits)
    closest = max(visits, key=_closeness, default=Verdict(Reason.NO_FACE))
    return replace(closest, liveness=LivenessResult.PASSED if live else LivenessResult.FAILED)


def place_of(name: str, bundle: Bundle) -> int:
    for place, person in enumerate(bundle.people):
        if name_key(person.name) == name_key(name):
            return place
    raise MacegateError(
        f"The bundle has nobody called {name!r}; enrol them, then `macegate train`."
    )


def under_rules(verdict: Verdict, judge: Judge, door: str | None) -> Verdict:
    """Refuse a match whom the access rules keep out now, at ``door`` or else at every door."""
    person = judge.accepted(verdict)
    reason = refusal(person, door, datetime.now(UTC)) if person else None
    return replace(verdict, reason=reason) if reason else verdict


def as_claimed(verdict: Verdict, claimed: int) -> Verdict:
    """A claim succeeds only if the door would have accepted that very person."""
    return (
        verdict if verdict.person in (None, claimed) else replace(verdict, reason=Reason.NO_MATCH)
    )
