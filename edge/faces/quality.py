"""Whether a face is fit to judge."""

from enum import StrEnum

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.faces.register import FACE_POINTS, FACE_SIZE, similarity, to_grey, warp

MIN_SPAN = 32
"""Pixels of the picture across the registered face, which is about the head's width."""
_MIN_BRIGHTNESS = 18
_MIN_CONTRAST = 4.0
_MIN_SHARPNESS = 0.135
"""About a blur of two pixels in the registered face. Hardly any web photo is below it."""


class Flaw(StrEnum):
    TOO_SMALL = "too_small"
    TOO_DARK = "too_dark"
    WASHED_OUT = "washed_out"
    BLURRED = "blurred"


def sharpness(face: Picture) -> float:
    """Fine detail over coarse detail in a registered grey face. Light and noise move it little."""
    fine, middle, coarse = (
        cv2.GaussianBlur(face.astype(np.float32), (0, 0), sigma)[16:58, 14:50]
        for sigma in (0.7, 1.2, 4)
    )
    return float(np.std(fine - middle) / (np.std(middle - coarse) + 1e-6))


def flaw_of(picture: Picture, points: Floats) -> Flaw | None:
    matrix = similarity(points, FACE_POINTS)
    if not 0 < np.hypot(matrix[0, 0], matrix[1, 0]) <= FACE_SIZE / MIN_SPAN:
        return Flaw.TOO_SMALL
    face = to_grey(warp(picture, matrix, FACE_SIZE))
    skin = face[16:58, 14:50]
    # The brightest tenth, not the mean: dark skin and a face lit from one side must pass.
    if np.count_nonzero(skin >= _MIN_BRIGHTNESS) < skin.size / 10:
        return Flaw.TOO_DARK
    if skin.std() < _MIN_CONTRAST:
        return Flaw.TOO_DARK if skin.mean() < 100 else Flaw.WASHED_OUT
    return Flaw.BLURRED if sharpness(face) < _MIN_SHARPNESS else None
