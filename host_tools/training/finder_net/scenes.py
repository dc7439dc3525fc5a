"""Training scenes: a portrait placed on a backdrop, and what the finder should say of each cell."""

from collections import deque

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.faces.detect import LOOK_FACE, LOOK_SIDE
from edge.faces.detect_graph import DetectorGraph, Face
from host_tools.training.finder_net import hardships
from host_tools.training.finder_net.backdrops import BACKDROP
from host_tools.training.finder_net.labels import MIRRORED, SIDE, Portraits

STRIDE = 16
CELLS = LOOK_SIDE // STRIDE
SCORE, COUNTS, SIZE, CODES = 0, 1, 2, slice(3, 17)
"""A target's planes: the score, whether the score counts, the face's size in cells, its codes."""

_SHAPE = (LOOK_SIDE, LOOK_SIDE)
_CELL_PLACES = np.mgrid[:CELLS, :CELLS][::-1].astype(np.float32)
_WHOLE = np.pad(np.ones((SIDE - 8, SIDE - 8), np.float32), 4)
_HARDSHIPS = (
    (0.15, hardships.add_glasses),
    (0.15, hardships.cover),
    (0.25, hardships.light_from_one_side),
    (0.2, hardships.darken),
)


def encode(face: Face | None, doubtful: list[Face]) -> Floats:
    """The (17, CELLS, CELLS) target. The score falls from 1 to 0 with distance from the centre."""
    target = np.zeros((17, CELLS, CELLS), np.float32)
    target[[COUNTS, SIZE]] = 1
    for other in doubtful:
        distance = np.hypot(*(other.centre[:, None, None] - _CELL_PLACES * STRIDE))
        target[COUNTS] *= distance > max(0.5 * other.size, 1.2 * STRIDE)
    if face is not None:
        size = face.size / STRIDE
        codes = np.concatenate([face.centre, face.centre, face.points.ravel()]) / STRIDE
        target[CODES] = (codes.reshape(7, 2, 1, 1) - _CELL_PLACES).reshape(14, CELLS, CELLS)
        target[CODES][2:4] = np.log(face.box[2:] / STRIDE)[:, None, None]
        beyond = np.hypot(*target[CODES][:2]) - max(0.72, 0.2 * size)
        target[SCORE] = np.clip(1 - beyond / 0.7, 0, 1)
        target[COUNTS] = np.maximum(target[COUNTS], target[SCORE] > 0)
        target[SIZE] = size
    return target


class Scenes:
    """An endless supply of LOOK_SIDE x LOOK_SIDE scenes, each with its target."""

    def __init__(self, portraits: Portraits, backdrops: Picture, seed: int) -> None:
        self._portraits, self._backdrops = portraits, backdrops
        self._rng = np.random.default_rng(seed)
        self._decoys: deque[tuple[Picture, Face]] = deque(maxlen=8000)
        # Press photos are mostly frontal, so turned heads are drawn up to five times as often.
        points = portraits.points
        yaw = np.abs(points[:, 2, 0] - points[:, :2, 0].mean(1)) / portraits.boxes[:, 2]
        self._draws = np.repeat(np.arange(len(yaw)), np.clip(yaw * 22, 1, 5).astype(int))

    def collect_decoys(self, finder: DetectorGraph, tries: int = 2500) -> None:
        """Note where in the backdrops the finder sees faces, to show it those places often."""
        for index in self._rng.permutation(len(self._backdrops))[:tries]:
            backdrop = np.rot90(self._backdrops[index], int(self._rng.integers(4)))
            self._decoys.extend((backdrop, face) for face in finder.detect(backdrop, 0.35))

    def draw(self) -> tuple[Floats, Floats]:
        rng = self._rng
        kind = rng.random()
        if kind < 0.4:
            scene, target = self._with_face(*self._close_pose())
        elif kind < 0.69:
            scene, target = self._with_face(*self._any_pose())
        elif kind < 0.73:  # an eye or a mouth is no face
            scene, target = self._unusable(rng.uniform(170, 400), rng.normal(0, 15))
        elif kind < 0.76:  # nor is one upside down, whose points would be wrong
            scene, target = self._unusable(rng.uniform(25, 90), rng.uniform(100, 260))
        elif kind < 0.95 and self._decoys:
            scene, target = self._decoy(), encode(None, [])
        else:
            scene, target = self._backdrop(), encode(None, [])
        return hardships.photograph(scene, rng), target

    def _close_pose(self) -> tuple[float, float, Floats]:
        """A size, an angle in degrees and a place, as the close look sees a face."""
        rng = self._rng
        place = (LOOK_SIDE / 2 + rng.normal(0, 5, 2)).astype(np.float32)
        return LOOK_FACE * np.exp(rng.normal(0, 0.1)), rng.normal(0, 7), place

    def _any_pose(self) -> tuple[float, float, Floats]:
        rng = self._rng
        place = rng.uniform(8, LOOK_SIDE - STRIDE, 2).astype(np.float32)
        return np.exp(rng.uniform(np.log(18), np.log(105))), rng.normal(0, 17), place

    def _backdrop(self) -> Floats:
        rng = self._rng
        backdrop = self._backdrops[rng.integers(len(self._backdrops))]
        angle = 90 * rng.integers(4) + rng.normal(0, 10)
        source = rng.uniform(0, BACKDROP, 2).astype(np.float32)
        matrix = self._placement(source, np.exp(rng.uniform(-0.5, 0.7)), angle)
        return cv2.warpAffine(backdrop, matrix, _SHAPE, borderMode=cv2.BORDER_WRAP).astype("f")

    def _decoy(self) -> Floats:
        rng = self._rng
        backdrop, seen = self._decoys[rng.integers(len(self._decoys))]
        size, angle, place = self._close_pose()
        if rng.random() < 0.25:
            size = seen.size
        across, down = seen.points[1] - seen.points[0]
        angle -= np.degrees(np.arctan2(down, across))
        matrix = self._placement(seen.centre, size / seen.size, angle)
        matrix[:, 2] += place
        return cv2.warpAffine(backdrop, matrix, _SHAPE, borderMode=cv2.BORDER_REPLICATE).astype("f")

    def _placement(self, source: Floats, scale: float, angle: float) -> Floats:
        """A 2x3 turn and scale, with a little shear, that takes ``source`` to the origin."""
        cos, sin = scale * np.cos(np.radians(angle)), scale * np.sin(np.radians(angle))
        shear = np.eye(2) + self._rng.normal(0, 0.035, (2, 2))
        linear = np.array([[cos, -sin], [sin, cos]]) @ shear
        return np.concatenate([linear, -(linear @ source)[:, None]], 1, dtype=np.float32)

    def _portrait(self) -> tuple[Floats, Face, list[Face]]:
        rng, portraits = self._rng, self._portraits
        index = self._draws[rng.integers(len(self._draws))]
        picture = portraits.pictures[index].astype(np.float32)
        face = Face(portraits.boxes[index], portraits.points[index], 1)
        others = [Face(box, face.points, 0) for box in portraits.others[index] if box[2]]
        for chance, hardship in _HARDSHIPS:
            if rng.random() < chance:
                picture = hardship(picture, face, rng).astype(np.float32, copy=False)
        if rng.random() < 0.25:
            picture, face = hardships.turn(picture, face, rng)
        return picture, face, others

    def _with_face(self, size: float, angle: float, place: Floats) -> tuple[Floats, Floats]:
        picture, face, others = self._portrait()
        matrix = self._placement(face.centre, size / face.size, angle)
        if self._rng.random() < 0.5:
            matrix[0] *= -1
            face = Face(face.box, face.points[MIRRORED], 1)
        matrix[:, 2] += place
        target = encode(face.mapped(matrix), [other.mapped(matrix) for other in others])
        if size < 0.7 * face.size:
            picture = np.asarray(cv2.GaussianBlur(picture, (5, 5), 0.36 * face.size / size))
        if self._rng.random() < 0.2:
            return self._cropped(picture, face, matrix), target
        return self._pasted(picture, face, matrix), target

    def _cropped(self, picture: Floats, face: Face, matrix: Floats) -> Floats:
        """A photo that ends at the face's edge or within it, as the finder pads it."""
        rng = self._rng
        margins = face.size * rng.uniform(0.1, 0.28 if rng.random() < 0.5 else 0.8, (2, 2))
        left, top = np.maximum(face.points.min(0) - margins[0], 0).astype(int)
        right, bottom = (face.points.max(0) + margins[1] + 1).astype(int)
        shifted = matrix.copy()
        shifted[:, 2] += matrix[:, :2] @ [left, top]
        border = cv2.BORDER_REPLICATE if rng.random() < 0.7 else cv2.BORDER_CONSTANT
        crop, shade = picture[top:bottom, left:right], 255 * rng.random() ** 3
        return np.asarray(
            cv2.warpAffine(crop, shifted, _SHAPE, borderMode=border, borderValue=shade)
        )

    def _pasted(self, picture: Floats, face: Face, matrix: Floats) -> Floats:
        """The whole portrait, or its head alone, in front of a backdrop."""
        mask = _WHOLE
        if self._rng.random() < 0.4:
            mask = np.zeros_like(_WHOLE)
            extent = face.box[2:] * self._rng.uniform(1.05, 1.6, 2)
            cv2.ellipse(mask, (face.centre.tolist(), extent.tolist(), 0), 1, -1)
        share = cv2.blur(cv2.warpAffine(mask, matrix, _SHAPE), (3, 3))
        backdrop = self._backdrop()
        return np.asarray(backdrop + (cv2.warpAffine(picture, matrix, _SHAPE) - backdrop) * share)

    def _unusable(self, size: float, angle: float) -> tuple[Floats, Floats]:
        picture, face, _ = self._portrait()
        source = face.centre + self._rng.normal(0, 18 * min(size / 170, 1), 2).astype(np.float32)
        matrix = self._placement(source, size / face.size, angle)
        matrix[:, 2] += LOOK_SIDE / 2
        return self._pasted(picture, face, matrix), encode(None, [])
