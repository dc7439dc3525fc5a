"""What a camera does about a face: it sends larger pictures, and exposes for the face.

A Pi cannot meter a chosen rectangle, so the face is measured here, and the automatic exposure is
given an offset. All times are those of frames.
"""

import math

import numpy as np

from edge.arrays import Floats, Picture
from edge.cameras.base import Frame
from edge.faces.register import to_grey

DIM, GLARING = 70, 225
"""Between these levels a face is left alone, so light and dark skin both stay as they are."""
_AIM = 130
_GAMMA = 2.2
_LONGEST_STEP = 1.5
"""Stops."""
_SETTLE_SECONDS = 0.6
"""A new offset takes several frames to reach the sensor, and more to settle."""
_LARGE_SECONDS = 1.0
_KEEP_SECONDS = 60.0
"""The next visitor probably stands in the same light."""


def face_level(picture: Picture, box: Floats) -> float | None:
    """The upper quartile of grey in the middle of a box; None if that is outside the picture."""
    left, top = np.maximum(box[:2] + box[2:] / 5, 0).astype(int)
    right, bottom = np.maximum(box[:2] + box[2:] * 4 / 5, 0).astype(int)
    middle = picture[top:bottom:2, left:right:2]
    return float(np.percentile(to_grey(middle), 75)) if middle.size else None


class Attention:
    """The watcher's thread calls ``notice``, and the capture thread reads."""

    def __init__(self, most_stops: float) -> None:
        self._most, self._stops = most_stops, 0.0
        self._seen = self._changed = -math.inf

    def notice(self, frame: Frame, box: Floats) -> None:
        self._stops, self._seen = self.stops(frame.time), frame.time
        if frame.time - self._changed < _SETTLE_SECONDS:
            return
        level = face_level(frame.picture, box)
        if level is not None and not DIM <= level <= GLARING:
            step = np.clip(_GAMMA * math.log2(_AIM / max(level, 1)), -_LONGEST_STEP, _LONGEST_STEP)
            self._stops = float(np.clip(self._stops + step, -self._most, self._most))
            self._changed = frame.time

    def wants_large(self, now: float) -> bool:
        return now - self._seen < _LARGE_SECONDS

    def stops(self, now: float) -> float:
        """To add to the exposure."""
        return self._stops if now - self._seen < _KEEP_SECONDS else 0.0
