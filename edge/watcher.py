"""From a stream of frames to one verdict for each visit. The door and ``verify`` both run this."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from edge.access.backoff import Backoff
from edge.access.prompt import Prompt
from edge.access.reasons import Reason
from edge.access.verdict import Verdict
from edge.access.visit import ABSENT_SECONDS, Visit
from edge.arrays import Floats
from edge.cameras.base import Frame
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import Face
from edge.faces.liveness import Liveness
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
        self.finder = judge.finder if judge else FaceFinder(builtin("finder.onnx"))
        self._tracker = Tracker(self.finder)
        self._track: _Track | None = None
        self._visit: Visit | None = None

    @property
    def visiting(self) -> bool:
        return self._visit is not None

    def drop_visit(self) -> None:
        """Forget the evidence so far. The next face starts a visit of its own."""
        self._visit, self.prompt = None, Prompt.NONE

    def resume(self, now: float) -> None:
        """The door was too busy to look, which is no sign that anyone has left."""
        for track in self._admitted.values():
            track.seen = now

    def withdraw(self, person_id: str) -> None:
        """An accept was not sent after all, so that person may try again without leaving."""
        del self._admitted[person_id]

    def tick(self, now: float) -> list[Verdict]:
        """End whatever has run out of time by ``now``."""
        self._admitted = {k: t for k, t in self._admitted.items() if now - t.seen < ABSENT_SECONDS}
        if self._track and now - self._track.seen >= ABSENT_SECONDS:
            self._track, self.prompt = None, Prompt.NONE
        return self.end_visit(now) if self._visit and self._visit.is_over(now) else []

    def see(
        self, frame: Frame, *, hold: Reason | None = None, claimed: str | None = None
    ) -> list[Verdict]:
        """The verdicts of the visits that end with this frame.

        ``hold`` is a reason to judge nobody. With ``claimed``, a person's id, only they can match,
        and they need not have left since their last accept.
        """
        ended = self.tick(frame.time)
        if is_black(frame.picture):
            return ended
        if self._judge:
            frame = replace(frame, picture=self._judge.convert(frame.picture))
        face = self._tracker.nearest(frame.picture, frame.time)
        if face:
            frame.attend(face.box)
        self._keep_admitted_in_view(frame.time)
        held = bool(face and self._track and same_place(self._track.face, face))
        if face is None or not (held or face.size >= self._settings.near_pixels):
            if self._track is None:
                self.prompt = Prompt.COME_CLOSER if face else Prompt.NONE
            return ended
        maps = self._examine(frame, face, hold)
        if self._track is None or not held or self._is_another_face(self._track, maps):
            ended += self.end_visit(frame.time)
            self._track = _Track(face, frame.time)
        self._track.face, self._track.seen = face, frame.time
        if not isinstance(maps, Reason):
            self._track.maps = maps
        if claimed is None and any(track is self._track for track in self._admitted.values()):
            return ended
        return ended + self._weigh(frame, self._track, maps, claimed)

    def _keep_admitted_in_view(self, now: float) -> None:
        """Someone who was accepted has not left just because another person stands in front."""
        for track in self._admitted.values():
            behind = (face for face in self._tracker.others if same_place(track.face, face))
            if track is not self._track and (face := next(behind, None)):
                track.face, track.seen = face, now

    def _examine(self, frame: Frame, face: Face, hold: Reason | None) -> Floats | Reason:
        """The face's maps, or why it is not judged."""
        if self._judge is None:
            return Reason.NO_BUNDLE
        if hold:
            return hold
        if self._backoff.holds(frame.time):
            return Reason.BACKOFF
        return self._judge.examine(*frame.close_up(face.points))

    def _is_another_face(self, track: _Track, maps: Floats | Reason) -> bool:
        if self._judge is None or track.maps is None or isinstance(maps, Reason):
            return False
        return bool(np.vdot(track.maps, maps) < self._judge.thresholds.continuity)

    def _weigh(
        self, frame: Frame, track: _Track, maps: Floats | Reason, claimed: str | None
    ) -> list[Verdict]:
        if self._visit is None:
            self._visit = Visit(frame.time, needs_turn=self._settings.liveness)
            self._liveness.reset()
            self.prompt = Prompt.NONE
        visit, judge = self._visit, self._judge
        visit.last_seen = frame.time
        if isinstance(maps, Reason) or judge is None:
            visit.skip(maps if isinstance(maps, Reason) else Reason.NO_BUNDLE)
            if maps is Reason.CLAIM_REQUIRED:
                self.prompt = Prompt.SHOW_CARD
            return []
        if not visit.add(judge.gallery.scores(maps), judge.thresholds):
            self._liveness.reset()
        elif self._settings.liveness and not visit.turned:
            visit.turned = self._liveness.observe(frame.picture, track.face, frame.time)
        if visit.matched is None:
            return []
        return self._recognised(frame, track, visit, judge.people[visit.matched].id, claimed)

    def _recognised(
        self, frame: Frame, track: _Track, visit: Visit, person: str, claimed: str | None
    ) -> list[Verdict]:
        # A claim is still weighed against everyone, so a look-alike is told from the card's holder.
        if claimed not in (None, person):
            return self.end_visit(frame.time, Reason.NO_MATCH)
        if claimed is None and person in self._admitted:
            self._admitted[person], self._visit = track, None
        elif not visit.accepted:
            self.prompt = Prompt.TURN_HEAD
        elif self._tracker.rescan(frame.picture, frame.time) is track.face:
            self._admitted[person] = track
            return self.end_visit(frame.time)
        else:
            self._visit = None  # someone has stepped in front, and the next visit is theirs
        return []

    def end_visit(self, now: float, reason: Reason | None = None) -> list[Verdict]:
        """End the visit under way, if one is. ``reason`` overrules its own."""
        visit = self._visit
        self.drop_visit()
        if visit is None:
            return []
        verdict = replace(visit.verdict(), reason=reason) if reason else visit.verdict()
        self.backoffs += self._backoff.record(verdict.reason, now)
        return [verdict]
