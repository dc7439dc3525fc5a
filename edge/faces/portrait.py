"""The part of a picture that is kept at enrolment, whether from a photo or from a door."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.faces.detect_graph import Face

_LIKE_SIZE = 0.75
_MAX_FACE = 200
"""Pixels. No face network in common use sees more."""


def has_rival(faces: Sequence[Face]) -> bool:
    """Whether a second face is about as large as the first, so that either may be the one meant."""
    return any(other.size > _LIKE_SIZE * faces[0].size for other in faces[1:])


def head(picture: Picture, face: Face) -> tuple[Picture, Floats]:
    """The head and its surroundings, and the face's five points in that crop."""
    centre = face.points.mean(0)
    left, top = corner = np.maximum(centre - face.size, 0).astype(int)
    right, bottom = (centre + face.size).astype(int)
    crop, points = picture[top:bottom, left:right], face.points - corner
    if (scale := _MAX_FACE / face.size) < 1:
        crop = np.asarray(cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
        points = (points + 0.5) * scale - 0.5
    return crop, points.astype(np.float32)
