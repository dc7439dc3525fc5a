"""Keep hold of the nearest face from frame to frame, and do little while the scene is empty."""

import math

import cv2
import numpy as np

from edge.arrays import Picture
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import Face
from edge.faces.register import to_grey

_RESCAN_SECONDS = 0.5
_IDLE_RESCAN_SECONDS = 2.0
_MOTION = 8
"""The change of grey, in any cell of a thumbnail, that is worth a scan."""
_NEARER = 1.1
"""How much larger another face must be to take the track, so that two alike do not swap."""


def same_place(a: Face, b: Face) -> bool:
    """Whether ``b`` is close enough to ``a`` to be the same face a moment later."""
    moved = math.hypot(*(a.points - b.points).sum(0).tolist()) / len(a.points)
    return moved < 0.5 * max(a.size, b.size) and 0.66 < b.size / a.size < 1.5


def is_black(picture: Picture) -> bool:
    """Infrared cameras that blink their lamp give every other frame like this."""
    return bool(picture[::16, ::16].max() < 16)


class Tracker:
    def __init__(self, finder: FaceFinder) -> None:
        self._finder = finder
        self._face: Face | None = None
        self._scanned_at = -math.inf
        self._empty_scene: Picture | None = None
        self.others: list[Face] = []
        """The faces that the last scan saw behind the nearest."""

    def nearest(self, picture: Picture, time: float) -> Face | None:
        """The largest face: mostly by a small look where it last was, at times by a full scan."""
        if self._face is not None:
            self._face = self._finder.follow(picture, self._face)
            if self._face is not None and time - self._scanned_at < _RESCAN_SECONDS:
                return self._face
        elif time - self._scanned_at < _IDLE_RESCAN_SECONDS and not self._has_moved(picture):
            return None
        return self.rescan(picture, time)

    def rescan(self, picture: Picture, time: float) -> Face | None:
        """Make sure that nobody in this frame is nearer than the face being followed."""
        if time != self._scanned_at:
            self._scanned_at = time
            faces, held = self._finder.scan(picture, [self._face] if self._face else []), self._face
            if faces and (held is None or faces[0].size > _NEARER * held.size):
                self._face = held if held and same_place(held, faces[0]) else faces[0]
            self.others = [f for f in faces if self._face and not same_place(self._face, f)]
            self._empty_scene = None if self._face else _thumbnail(picture)
        return self._face

    def _has_moved(self, picture: Picture) -> bool:
        scene = self._empty_scene
        return scene is None or bool(cv2.absdiff(scene, _thumbnail(picture)).max() > _MOTION)


def _thumbnail(picture: Picture) -> Picture:
    sampled = cv2.resize(picture, (160, 120), interpolation=cv2.INTER_NEAREST)
    return to_grey(np.asarray(cv2.resize(sampled, (40, 30), interpolation=cv2.INTER_AREA)))
