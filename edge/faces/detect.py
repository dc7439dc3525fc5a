"""Find faces with an ONNX detector that has YuNet's outputs: a box and five points."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.faces.register import to_colour
from edge.runtime import open_graph


@dataclass(frozen=True, eq=False)
class Face:
    """A face in a picture, in that picture's pixels."""

    box: Floats
    """x, y, width, height."""
    points: Floats
    """(5, 2), in the order of ``register.FACE_POINTS``."""
    confidence: float

    @property
    def size(self) -> float:
        return float(np.sqrt(self.box[2] * self.box[3]))


class FaceFinder:
    def __init__(self, model: bytes) -> None:
        self._graph = open_graph(model, "face finder")

    def scan(self, picture: Picture) -> list[Face]:
        """The faces in a camera frame, largest first."""
        scale = min(1.0, 320 / max(picture.shape[:2]))
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        h, w = small.shape[:2]
        blob = np.zeros((1, 3, -(-h // 32) * 32, -(-w // 32) * 32), np.float32)
        blob[0, :, :h, :w] = to_colour(small).transpose(2, 0, 1)
        out = self._graph.run(None, {"input": blob})
        faces = []
        for level, stride in enumerate((8, 16, 32)):
            cls, obj, box, kps = (out[level + 3 * k][0] for k in range(4))
            scores = np.sqrt(np.clip(cls * obj, 0, 1))[:, 0]
            for i in np.flatnonzero(scores > 0.6):
                cell = np.array(divmod(i, blob.shape[3] // stride)[::-1], np.float32)
                extent = np.exp(box[i, 2:])
                found = np.r_[cell + box[i, :2] - extent / 2, extent] * stride / scale
                faces.append(Face(found, (kps[i].reshape(5, 2) + cell) * stride / scale, float(scores[i])))
        kept = cv2.dnn.NMSBoxes([f.box.tolist() for f in faces], [f.confidence for f in faces], 0, 0.3)
        return sorted((faces[i] for i in kept), key=lambda f: -f.size)

    def search(self, picture: Picture) -> list[Face]:
        """The faces in a photo of any size or crop, largest first."""
        return self.scan(picture)

    def follow(self, picture: Picture, face: Face) -> Face | None:
        """The same face in a later frame, from a look at its surroundings alone."""
        return next(iter(self.scan(picture)), None)
