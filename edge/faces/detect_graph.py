"""One pass of a detector that has YuNet's outputs, over a picture at the size given."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import add
from typing import Self, cast

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.errors import MacegateError
from edge.faces.register import to_colour, to_grey
from edge.runtime import open_graph

OUTPUTS = {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}
"""The outputs for each stride, named like ``bbox_16``, and how many numbers each has for a cell."""
STRIDES = (8, 16, 32, 64)
SAME_FACE = 0.35
"""The overlap above which two boxes show one face."""
_MOST_CELLS, _MOST_FACES = 1000, 200
_Row = tuple[float, list[float]]
"""A cell's score, and then its x, y, width, height and five points."""


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a picture, in that picture's pixels."""

    box: Floats
    """x, y, width, height. It may reach beyond the picture."""
    points: Floats
    """(5, 2), in the order of ``register.FACE_POINTS``."""
    confidence: float

    @cached_property
    def size(self) -> float:
        return math.sqrt(self.box[2] * self.box[3])

    @property
    def centre(self) -> Floats:
        x, y, width, height = self.box.tolist()
        return np.array([x + width / 2, y + height / 2], np.float32)

    def mapped(self, matrix: Floats) -> Self:
        """This face after a 2x3 similarity. The box moves and scales, but stays upright."""
        across, down, shift = map(complex, *matrix.tolist())
        x, y, width, height = self.box.tolist()
        extent = abs(across) * complex(width, height)
        corner = across * (x + width / 2) + down * (y + height / 2) + shift - extent / 2
        box = np.array([corner.real, corner.imag, extent.real, extent.imag], np.float32)
        points = cast("Floats", cv2.transform(self.points[None], matrix))[0]
        return type(self)(box, points, self.confidence)


def overlap(box: Floats, other: Floats) -> float:
    """Intersection over union of two x, y, width, height boxes."""
    return _overlap(box.tolist(), other.tolist())


def _overlap(box: list[float], other: list[float]) -> float:
    (x, y, width, height), (u, v, across, down) = box[:4], other[:4]
    wide, high = min(x + width, u + across) - max(x, u), min(y + height, v + down) - max(y, v)
    shared = max(wide, 0) * max(high, 0)
    return shared / (width * height + across * down - shared + 1e-6)


class DetectorGraph:
    """Takes 0 to 255, grey or BGR as the graph declares, and reads whichever strides it has."""

    def __init__(self, model: bytes) -> None:
        self._graph = open_graph(model, "face finder")
        names = {output.name for output in self._graph.get_outputs()}
        self._strides = [s for s in STRIDES if all(f"{kind}_{s}" in names for kind in OUTPUTS)]
        self._outputs = [f"{kind}_{stride}" for stride in self._strides for kind in OUTPUTS]
        if not self._strides:
            raise _unfit("lacks YuNet's outputs (cls_16, obj_16, bbox_16, kps_16 and the like)")
        inputs = self._graph.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].shape[1] not in (1, 3):
            raise _unfit("does not take one grey or BGR picture, channels first")
        self._input, self._channels = inputs[0].name, inputs[0].shape[1]
        if any(isinstance(side, int) for side in inputs[0].shape[2:]):
            raise _unfit("takes pictures of one size only")
        self._try_out()

    def convert(self, picture: Picture) -> Picture:
        """The picture without colour that the graph would ignore, so that scaling costs less."""
        return to_grey(picture) if self._channels == 1 else picture

    def detect(self, picture: Picture, threshold: float) -> list[Face]:
        """The faces that score above ``threshold``, the most confident first."""
        blob = self._blob(picture)
        outputs = self._graph.run(self._outputs, {self._input: blob})
        rows: list[_Row] = []
        for level, stride in enumerate(self._strides):
            rows += _decode(outputs[4 * level : 4 * level + 4], stride, blob.shape[3], threshold)
        return _vote(rows)

    def _blob(self, picture: Picture) -> Floats:
        height, width = picture.shape[:2]
        step = self._strides[-1]
        shape = (1, self._channels, height + -height % step, width + -width % step)
        blob = np.zeros(shape, np.float32)
        planes = to_grey(picture) if self._channels == 1 else to_colour(picture).transpose(2, 0, 1)
        blob[0, :, :height, :width] = planes
        return blob

    def _try_out(self) -> None:
        """Fail now, and not at the first visitor."""
        height, width = 64, 128
        blob = self._blob(np.zeros((height, width), np.uint8))
        try:
            outputs = self._graph.run(self._outputs, {self._input: blob})
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise _unfit("does not run on a float32 picture of any size") from error
        wanted = [(1, height * width // s**2, n) for s in self._strides for n in OUTPUTS.values()]
        if [np.shape(output) for output in outputs] != wanted:
            raise _unfit("has outputs that are not shaped like YuNet's")


def _unfit(cause: str) -> MacegateError:
    return MacegateError(
        f"The face finder {cause}; use the built-in finder, YuNet, "
        "or a detector exported like YuNet with a free height and width."
    )


def _decode(outputs: list[Floats], stride: int, width: int, threshold: float) -> Iterator[_Row]:
    """The cells above the threshold. They are few, so plain numbers are quicker than arrays."""
    cls, obj, bbox, kps = outputs
    squared = (cls * obj).ravel()
    found = (squared > threshold**2).nonzero()[0]
    if len(found) > _MOST_CELLS:
        found = np.argsort(-squared)[:_MOST_CELLS]
    given = (values.take(found, 0).tolist() for values in (squared, bbox[0], kps[0]))
    for cell, score, (x, y, w, h), points in zip(found.tolist(), *given, strict=True):
        top, left = divmod(cell, width // stride)
        w, h = math.exp(min(w, 8)), math.exp(min(h, 8))  # noqa: PLW2901
        box = left + x - w / 2, top + y - h / 2, w, h
        row = [stride * value for value in (*box, *map(add, points, (left, top) * 5))]
        if min(row[2:4]) >= 1 and math.isfinite(sum(row)):
            yield math.sqrt(min(score, 1)), row


def _vote(rows: list[_Row]) -> list[Face]:
    """Merge the cells that saw one face. Their mean jitters less than the best of them."""
    rows, faces = sorted(rows, reverse=True), list[Face]()
    while rows and len(faces) < _MOST_FACES:
        best, first = rows[0]
        overlaps = [1, *(_overlap(first, row) for _, row in rows[1:])]
        weights = [(s * o) ** 4 * (o > 0.6) for (s, _), o in zip(rows, overlaps, strict=True)]
        mean = (np.dot(weights, [row for _, row in rows]) / sum(weights)).astype(np.float32)
        faces.append(Face(mean[:4], mean[4:].reshape(5, 2), best))
        rows = [row for row, o in zip(rows, overlaps, strict=True) if o < SAME_FACE]
    return faces
