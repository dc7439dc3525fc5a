"""From a stream of frames to one verdict for each visit. The door and ``verify`` both run this."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from pydantic import Field

from edge.access.backoff import Backoff
from edge.access.verdict import Reason, Verdict
from edge.access.visit import ABSENT_SECONDS, Visit
from edge.arrays import Floats
from edge.cameras.base import Frame
from edge.faces.detect import Face, FaceFinder
from edge.faces.liveness import Liveness
from edge.faces.quality import flaw_of
from edge.faces.track import Tracker, is_black, same_place
from edge.judge import Judge
from edge.models import builtin
from edge.schema import Schema


class VisitSettings(Schema):
    liveness: bool = Field(default=True, description="Ask a recognised visitor to turn their head.")
    near_pixels: int = Field(default=56, ge=32, description="The face size that starts a visit.")
    backoff_seconds: float = Field(
        default=5, ge=0, le=600, description="The wait after five rejects in a minute."
    )


class Prompt(StrEnum):
    NONE = "none"
    COME_CLOSER = "come_closer"
    TURN_HEAD = "turn_head"


@dataclass
class _Track:
    face: Face
    seen: float
    maps: Floats | None = None
    """Of the last frame that was fit to judge."""


class Watcher:
    def __init__(self, judge: Judge | None, settings: VisitSettings) -> None:
        self._settings = settings
        self._backoff = Backoff(settings.backoff_seconds)
        self._admitted: dict[str, _Track] = {}
        """By person's id: those who were accepted and are still in view."""
        self._liveness = Liveness()
        self.backoffs = 0
        self.prompt = Prompt.NONE
        self.use(judge)

    def use(self, judge: Judge | None) -> None:
        """Change models. A visit under way starts again, as its scores were the old gallery's."""
        self._judge = judge
        self._tracker = Tracker(judge.finder if judge else FaceFinder(builtin("finder.onnx")))
        self._track: _Track | None = None
        self._visit: Visit | None = None

    def withdraw(self, person_id: str) -> None:
        """An accept was not sent after all, so that person may try again without leaving."""
        del self._admitted[person_id]

    def tick(self, now: float) -> list[Verdict]:
        """End whatever has run out of time by ``now``."""
        self._admitted = {k: t for k, t in self._admitted.items() if now - t.seen < ABSENT_SECONDS}
        if self._track and now - self._track.seen >= ABSENT_SECONDS:
            self._track, self.prompt = None, Prompt.NONE
        return self._end(now) if self._visit and self._visit.is_over(now) else []

    def see(self, frame: Frame, *, paused: bool = False) -> list[Verdict]:
        """The verdicts of the visits that end with this frame."""
        ended = self.tick(frame.time)
        if is_black(frame.picture):
            return ended
        face = self._tracker.nearest(frame.picture, frame.time)
        self._keep_admitted_in_view(frame.time)
        held = bool(face and self._track and same_place(self._track.face, face))
        if face is None or not (held or face.size >= self._settings.near_pixels):
            if self._track is None:
                self.prompt = Prompt.COME_CLOSER if face else Prompt.NONE
            return ended
        maps = self._examine(frame, face, paused)
        if self._track is None or not held or self._is_another_face(self._track, maps):
            ended += self._end(frame.time)
            self._track = _Track(face, frame.time)
        self._track.face, self._track.seen = face, frame.time
        if not isinstance(maps, Reason):
            self._track.maps = maps
        if any(track is self._track for track in self._admitted.values()):
            return ended
        return ended + self._weigh(frame, self._track, maps)

    def _keep_admitted_in_view(self, now: float) -> None:
        """Someone who was accepted has not left just because another person stands in front."""
        for track in self._admitted.values():
            behind = (face for face in self._tracker.others if same_place(track.face, face))
            if track is not self._track and (face := next(behind, None)):
                track.face, track.seen = face, now

    def _examine(self, frame: Frame, face: Face, paused: bool) -> Floats | Reason:
        """The face's maps, or why it is not judged."""
        if self._judge is None:
            return Reason.NO_BUNDLE
        if paused:
            return Reason.PAUSED
        if self._backoff.holds(frame.time):
            return Reason.BACKOFF
        if flaw := flaw_of(frame.picture, face.points):
            return Reason(flaw)
        return self._judge.channels.maps(frame.picture, face.points)

    def _is_another_face(self, track: _Track, maps: Floats | Reason) -> bool:
        if self._judge is None or track.maps is None or isinstance(maps, Reason):
            return False
        return bool(np.vdot(track.maps, maps) < self._judge.thresholds.continuity)

    def _weigh(self, frame: Frame, track: _Track, maps: Floats | Reason) -> list[Verdict]:
        if self._visit is None:
            self._visit = Visit(frame.time, needs_turn=self._settings.liveness)
            self._liveness.reset()
            self.prompt = Prompt.NONE
        visit, judge = self._visit, self._judge
        visit.last_seen = frame.time
        if isinstance(maps, Reason) or judge is None:
            visit.skip(maps if isinstance(maps, Reason) else Reason.NO_BUNDLE)
            return []
        if not visit.add(judge.gallery.scores(maps), judge.thresholds):
            self._liveness.reset()
        elif self._settings.liveness and not visit.turned:
            visit.turned = self._liveness.observe(frame.picture, track.face, frame.time)
        if visit.matched is None:
            return []
        person = judge.people[visit.matched].id
        if person in self._admitted:
            self._admitted[person], self._visit = track, None
        elif not visit.accepted:
            self.prompt = Prompt.TURN_HEAD
        elif self._tracker.rescan(frame.picture, frame.time) is track.face:
            self._admitted[person] = track
            return self._end(frame.time)
        else:
            self._visit = None  # someone has stepped in front, and the next visit is theirs
        return []

    def _end(self, now: float) -> list[Verdict]:
        visit, self._visit, self.prompt = self._visit, None, Prompt.NONE
        if visit is None:
            return []
        verdict = visit.verdict()
        self.backoffs += self._backoff.record(verdict.reason, now)
        return [verdict]
