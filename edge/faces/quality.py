"""Whether a face is fit to judge."""

from enum import StrEnum

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.faces.register import FACE_POINTS, FACE_SIZE, scale_of, similarity, to_grey, warp

MIN_SPAN = 32
"""Pixels of the picture across the registered face, which is about the head's width."""
_SKIN = np.s_[16:58, 14:50]
_MIN_BRIGHTNESS = 18
_MIN_CONTRAST = 4.0
_MIN_SHARPNESS = 0.135
"""About a blur of two pixels in the registered face. Hardly any web photo is below it."""


class Flaw(StrEnum):
    TOO_SMALL = "too_small"
    TOO_DARK = "too_dark"
    WASHED_OUT = "washed_out"
    BLURRED = "blurred"


def _blur(sigma: float) -> tuple[Floats, Floats]:
    """Matrices that blur a registered face down and across, and keep only its skin."""
    matrix = cv2.GaussianBlur(np.eye(FACE_SIZE, dtype=np.float32), (1, 0), 0.1, sigmaY=sigma)
    return np.array(matrix[_SKIN[0]]), np.array(matrix[_SKIN[1]].T)


_DOWN, _ACROSS = map(np.array, zip(*map(_blur, (0.7, 1.2, 4)), strict=True))


def _spread(values: Floats | Picture) -> float:
    return float(cv2.meanStdDev(values)[1][0, 0])


def sharpness(face: Picture) -> float:
    """Fine detail over coarse detail in a registered grey face. Light and noise move it little."""
    fine, middle, coarse = _DOWN @ face.astype(np.float32) @ _ACROSS
    return _spread(fine - middle) / (_spread(middle - coarse) + 1e-6)


def inspect(picture: Picture, points: Floats) -> Picture | Flaw:
    """The registered grey face, or why it is not fit to judge."""
    matrix = similarity(points, FACE_POINTS)
    if not 0 < scale_of(matrix) <= FACE_SIZE / MIN_SPAN:
        return Flaw.TOO_SMALL
    face = to_grey(warp(picture, matrix, FACE_SIZE))
    skin = face[_SKIN]
    # The brightest tenth, not the mean: dark skin and a face lit from one side must pass.
    if np.count_nonzero(skin >= _MIN_BRIGHTNESS) < skin.size / 10:
        return Flaw.TOO_DARK
    if _spread(skin) < _MIN_CONTRAST:
        return Flaw.TOO_DARK if skin.mean() < 100 else Flaw.WASHED_OUT
    return Flaw.BLURRED if sharpness(face) < _MIN_SHARPNESS else face


def flaw_of(picture: Picture, points: Floats) -> Flaw | None:
    found = inspect(picture, points)
    return found if isinstance(found, Flaw) else None
