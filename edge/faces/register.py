"""Registration: turn, scale and crop a face so that its five points land on fixed places."""

import math
from operator import mul
from typing import cast

import cv2
import numpy as np

from edge.arrays import Floats, Picture

FACE_SIZE = 64
FACE_POINTS: Floats = np.array(
    [[20.3, 24.2], [43.6, 24.0], [32.0, 37.4], [22.4, 51.1], [41.8, 51.0]], dtype=np.float32
)
"""(x, y) in the registered face of the eyes, the nose and the mouth's corners, left one first."""


def to_grey(picture: Picture) -> Picture:
    if picture.ndim == 2:
        return picture
    return cast("Picture", cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


def to_colour(picture: Picture) -> Picture:
    if picture.ndim == 3:
        return picture
    return cast("Picture", cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR))


def similarity(source: Floats, target: Floats) -> Floats:
    """The 2x3 turn, scale and shift that maps ``source`` points nearest to ``target``."""
    # Plain numbers: for five points, each numpy call would cost more than all the arithmetic.
    a, b = ([complex(*point) for point in points.tolist()] for points in (source, target))
    a_mean, b_mean = sum(a) / len(a), sum(b) / len(b)
    a = [(point - a_mean).conjugate() for point in a]
    turn = sum(map(mul, a, b)) / max(sum(abs(point) ** 2 for point in a), 1e-9)
    return as_matrix(turn, b_mean - turn * a_mean)


def as_matrix(turn: complex, shift: complex) -> Floats:
    """The 2x3 matrix that takes the point x + iy to ``turn`` times it, plus ``shift``."""
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], dtype=np.float32
    )


def scale_of(matrix: Floats) -> float:
    return math.hypot(matrix[0, 0], matrix[1, 0])


def warp(picture: Picture, matrix: Floats, size: int) -> Picture:
    """Apply a similarity, giving size x size. Shrinking averages pixels, so nothing aliases."""
    factor = max(math.ceil(0.8 / max(0.05, scale_of(matrix))), 1)
    fine = matrix * factor
    fine[:, 2] += (factor - 1) / 2
    warped = cv2.warpAffine(picture, fine, (size * factor,) * 2, borderMode=cv2.BORDER_REPLICATE)
    if factor > 1:
        warped = cv2.resize(warped, (size, size), interpolation=cv2.INTER_AREA)
    return cast("Picture", warped)


def register(
    picture: Picture, points: Floats, target: Floats = FACE_POINTS, size: int = FACE_SIZE
) -> Picture:
    """The face at ``points``, size x size, in the picture's own colours."""
    return warp(picture, similarity(points, target), size)
