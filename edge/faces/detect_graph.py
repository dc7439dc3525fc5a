"""One pass of a detector that has YuNet's outputs, over a picture at the size given."""

from dataclasses import dataclass
from typing import Self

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
_MOST_CELLS = 2000


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a picture, in that picture's pixels."""

    box: Floats
    """x, y, width, height. It may reach beyond the picture."""
    points: Floats
    """(5, 2), in the order of ``register.FACE_POINTS``."""
    confidence: float

    @property
    def size(self) -> float:
        return float(np.sqrt(self.box[2] * self.box[3]))

    @property
    def centre(self) -> Floats:
        return self.box[:2] + self.box[2:] / np.float32(2)

    def mapped(self, matrix: Floats) -> Self:
        """This face after a 2x3 similarity. The box moves and scales, but stays upright."""
        linear, shift = matrix[:, :2], matrix[:, 2]
        extent = self.box[2:] * np.hypot(*linear[0])
        box = np.concatenate([linear @ self.centre + shift - extent / 2, extent], dtype=np.float32)
        return type(self)(box, (self.points @ linear.T + shift).astype(np.float32), self.confidence)


def overlap(box: Floats, boxes: Floats) -> Floats:
    """Intersection over union of one x, y, width, height box with another, or with (n, 4)."""
    corner, extent = boxes[..., :2], boxes[..., 2:]
    sides = np.minimum(box[:2] + box[2:], corner + extent) - np.maximum(box[:2], corner)
    shared = np.maximum(sides, 0).prod(-1)
    return np.asarray(shared / (box[2] * box[3] + extent.prod(-1) - shared + 1e-6))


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
        cells = [
            _decode(outputs[4 * level : 4 * level + 4], stride, blob.shape[3], threshold)
            for level, stride in enumerate(self._strides)
        ]
        return _vote(np.concatenate(cells))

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


def _decode(outputs: list[Floats], stride: int, width: int, threshold: float) -> Floats:
    """A row for each cell above the threshold: score, x, y, width, height and five points."""
    cls, obj, bbox, kps = outputs
    squared = (cls * obj).ravel()
    found = np.flatnonzero(squared > threshold**2)
    rows = np.zeros((len(found), 15), np.float32)
    if len(found):
        cells = np.array(np.divmod(found, width // stride)[::-1], np.float32).T
        boxes = bbox[0, found]
        rows[:, 3:5] = np.exp(np.minimum(boxes[:, 2:], 8))
        rows[:, 1:3] = cells + boxes[:, :2] - rows[:, 3:5] / 2
        rows[:, 5:] = (kps[0, found].reshape(-1, 5, 2) + cells[:, None]).reshape(-1, 10)
        rows *= stride
        rows[:, 0] = np.sqrt(np.minimum(squared[found], 1))
    return rows


def _vote(rows: Floats) -> list[Face]:
    """Merge the cells that saw one face. Their mean jitters less than the best of them."""
    rows = rows[np.isfinite(rows).all(1) & (rows[:, 3:5] >= 1).all(1)]
    rows = rows[np.argsort(-rows[:, 0])[:_MOST_CELLS]]
    faces = []
    while len(rows):
        overlaps = overlap(rows[0, 1:5], rows[:, 1:5])
        overlaps[0] = 1
        weights = (rows[:, 0] * overlaps) ** 4 * (overlaps > 0.6)
        mean = weights @ rows / weights.sum()
        faces.append(Face(mean[1:5], mean[5:].reshape(5, 2), float(rows[0, 0])))
        rows = rows[overlaps < SAME_FACE]
    return faces
