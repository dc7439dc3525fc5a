"""How far the nose moves against the rest of the face between two views.

However a sheet is moved, tilted or bent, its picture changes by a smooth warp. A nose stands out
from its face, so in a turn it moves further than any such warp explains. Lengths are in eye
distances, and only sideways movement counts: talking moves a face up and down.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Picture
from edge.faces.register import FACE_POINTS, FACE_SIZE, to_grey, warp

_SIDE = 96
_POINTS = FACE_POINTS * (_SIDE / FACE_SIZE)
_NOSE, _EYES_AND_MOUTH = 2, [0, 1, 3, 4]
_EYE_DISTANCE = float(_POINTS[1, 0] - _POINTS[0, 0])

_PIXELS: Floats = np.dstack(np.meshgrid(range(_SIDE), range(_SIDE))).astype(np.float32)
_X, _Y = np.moveaxis((_PIXELS - _POINTS[_EYES_AND_MOUTH].mean(0)) / _EYE_DISTANCE, -1, 0)
_FACE = (np.abs(_X) < 0.7) & (np.hypot(_X / 0.85, _Y / 1.05) < 1)
"""From the brows to below the mouth, without the outline, where the background moves."""
_QUADRATIC = np.dstack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y])
_TIP, _CLEAR_OF_NOSE = 0.15, 0.4
"""Distances from the nose point."""
_TRUSTED = 0.04
"""How far a pixel may land from its start, when it is followed there and back."""


@dataclass(frozen=True, eq=False)
class View:
    """A face whose eyes and mouth have been put in fixed places, leaving the nose free."""

    grey: Picture
    nose: Floats
    """(x, y) in ``grey``."""

    @classmethod
    def of(cls, picture: Picture, points: Floats) -> Self:
        source = np.column_stack([points, np.ones(len(points))])
        affine = np.linalg.lstsq(source[_EYES_AND_MOUTH], _POINTS[_EYES_AND_MOUTH], rcond=None)[0]
        grey = to_grey(warp(picture, affine.T.astype(np.float32), _SIDE))
        return cls(grey, (source[_NOSE] @ affine).astype(np.float32))

    @property
    def pose(self) -> float:
        """How far the nose point is to the right of the middle. Prints can move it too."""
        return float(self.nose[0] - _POINTS[_NOSE, 0]) / _EYE_DISTANCE

    @cached_property
    def texture(self) -> Picture:
        """The face without its shading, which does not turn with it."""
        grey = self.grey.astype(np.float32)
        detail = cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 6)
        contrast = np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 8))
        even = 128 + 80 * detail / (contrast + contrast.mean() + 1e-3)
        return cast("Picture", np.clip(even, 0, 255).astype(np.uint8))


@dataclass(frozen=True)
class Parallax:
    """The nose's own movement, the way that the nose point moved. NaN if the flow is in doubt."""

    likely: float
    """The mean of the forward and the backward flow's, against a bent sheet."""
    least: float
    """The smaller of the two, against a sheet that may also be folded along the nose."""


def parallax(before: View, after: View) -> Parallax:
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setFinestScale(0)
    flow.setPatchStride(4)
    forth = cast("Floats", flow.calc(before.texture, after.texture, cast("Floats", None)))
    back = cast("Floats", flow.calc(after.texture, before.texture, cast("Floats", None)))
    way = np.sign(after.pose - before.pose)
    there, home = _leftovers(forth, back, before.nose), _leftovers(back, forth, after.nose)
    leftovers = way * np.array([there, -home])
    return Parallax(likely=float(leftovers[:, 0].mean()), least=float(leftovers.min()))


def _leftovers(flow: Floats, reverse: Floats, nose: Floats) -> NDArray[np.float64]:
    """The flow at the nose that is left by a bent sheet, and by one also folded along the nose."""
    x, y = cv2.split(_PIXELS + flow)
    returned = cv2.remap(reverse, x, y, cv2.INTER_LINEAR)
    miss = np.linalg.norm(flow + returned, axis=-1) / _EYE_DISTANCE
    from_nose = (_PIXELS - nose) / _EYE_DISTANCE
    distance = np.linalg.norm(from_nose, axis=-1)
    tip, around = distance < _TIP, _FACE & (distance > _CLEAR_OF_NOSE)
    if not _FACE[tip].any() or max(miss[tip].mean(), np.median(miss[_FACE])) > _TRUSTED:
        return np.full(2, np.nan)
    sideways = flow[..., 0] / _EYE_DISTANCE
    trust = 1 / np.hypot(1, miss[around] / _TRUSTED)
    leftovers = []
    for sheet in (_QUADRATIC, np.dstack([_QUADRATIC, np.abs(from_nose[..., 0])])):
        fit = np.linalg.lstsq(sheet[around] * trust[:, None], sideways[around] * trust, rcond=None)
        leftovers.append(np.mean(sideways[tip] - sheet[tip] @ fit[0]))
    return np.array(leftovers)
