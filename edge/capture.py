"""Take a few good faces of one person, for enrolment. Nothing is written to the door's disk."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import cv2

from edge.access.reasons import Reason, explain
from edge.access.visit import ABSENT_SECONDS
from edge.arrays import Floats, Picture
from edge.cameras.base import Frame
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import Face
from edge.faces.portrait import has_rival, head
from edge.faces.quality import flaw_of, sharpness
from edge.faces.register import register, to_grey
from edge.faces.track import is_black, same_place

_STRETCH_SECONDS = 0.6
"""Each face is the sharpest of so long a stretch, which lets the pose vary between them."""
_RIVAL = "Two faces were equally near. Ask the others to step back."


@dataclass(frozen=True, eq=False)
class Shot:
    crop: Picture
    points: Floats
    sharpness: float

    def jpeg(self, max_bytes: int) -> bytes:
        """At the best quality that fits."""
        for quality in range(95, 0, -10):
            jpeg = cv2.imencode(".jpg", self.crop, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
            if len(jpeg) <= max_bytes:
                break
        return jpeg


class Sitting:
    """All its shots come from one unbroken track: a face elsewhere, or later, starts it again."""

    def __init__(self, finder: FaceFinder, near_pixels: int, wanted: int, deadline: float) -> None:
        self._finder, self._near = finder, near_pixels
        self._wanted, self._deadline = wanted, deadline
        self._face: Face | None = None
        self._seen = self._stretch_ends = -math.inf
        self._hindrances: Counter[str] = Counter()
        self.shots: list[Shot] = []

    def is_over(self, now: float) -> bool:
        enough = len(self.shots) == self._wanted and now >= self._stretch_ends
        return enough or now >= self._deadline

    @property
    def hindrance(self) -> str:
        """What most often kept a face from being taken, and what to do about it."""
        commonest = max(self._hindrances, key=self._hindrances.__getitem__, default=None)
        return commonest or " ".join(explain(Reason.NO_FACE))

    def see(self, frame: Frame) -> None:
        if self.is_over(frame.time) or is_black(frame.picture):
            return
        if not (faces := self._finder.scan(frame.picture)):
            return
        face = faces[0]
        frame.attend(face.box)
        if face.size < self._near:
            self._hindrances[" ".join(explain(Reason.TOO_SMALL))] += 1
        elif has_rival(faces):
            self._hindrances[_RIVAL] += 1
        elif flaw := flaw_of(*frame.close_up(face.points)):
            self._hindrances[" ".join(explain(flaw))] += 1
        else:
            self._take(frame, face)

    def _take(self, frame: Frame, face: Face) -> None:
        held = self._face and same_place(self._face, face)
        if not held or frame.time - self._seen >= ABSENT_SECONDS:
            self.shots, self._stretch_ends = [], -math.inf
        self._face, self._seen = face, frame.time
        picture, points = frame.close_up(face.points)
        sharp = sharpness(to_grey(register(picture, points)))
        zoom = picture.shape[0] / frame.picture.shape[0]
        crop, points = head(picture, replace(face, box=face.box * zoom, points=points))
        shot = Shot(crop.copy(), points, sharp)
        if frame.time >= self._stretch_ends:
            self.shots.append(shot)
            self._stretch_ends = frame.time + _STRETCH_SECONDS
        elif shot.sharpness > self.shots[-1].sharpness:
            self.shots[-1] = shot
