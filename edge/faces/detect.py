"""Find faces: a quick look at the whole picture, then a close one at each thing that it found."""

import cmath
from collections.abc import Iterable, Iterator
from typing import cast

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.faces.detect_graph import DetectorGraph, Face, overlap
from edge.faces.register import FACE_POINTS, as_matrix, similarity, warp

LOOK_SIDE = 96
LOOK_FACE = 60
"""The close look is LOOK_SIDE pixels square, with the face upright and LOOK_FACE in size."""

_SCAN_SIDE, _SEARCH_SIDE = 320, 2048
"""The longer side, in pixels, of the largest copy that gets a quick look."""
_SCAN_LOOKS, _SEARCH_LOOKS = 10, 200
"""How many finds get a close look, so that no crowd or wallpaper can stall a door."""
_SMALLEST = 16
"""Pixels. A picture that is narrower holds no face."""
_MARGIN = 16
_WORTH_A_LOOK, _SURE = 0.4, 0.65
_SAME_PLACE = 0.3
"""The overlap that a close look must have with the face that it was aimed at."""


class FaceFinder:
    """Pictures are grey or BGR. Faces come largest first, and have all passed the close look."""

    def __init__(self, model: bytes) -> None:
        """``model`` is the built-in ONNX file, or YuNet with a free height and width."""
        self._graph = DetectorGraph(model)
        self.convert = self._graph.convert

    def scan(self, picture: Picture, known: Iterable[Face] = ()) -> list[Face]:
        """The faces in a camera frame, from 1/16 of its width (YuNet: 1/13) up to all of it.

        Faces already ``known`` in this frame are taken as they are.
        """
        picture = self._graph.convert(picture)
        finds = self._quick_look(picture, _SCAN_SIDE, step=4)
        return self._confirm(picture, finds[:_SCAN_LOOKS], known)

    def search(self, picture: Picture) -> list[Face]:
        """The faces in a photo of any size or crop: those of ``scan``, and what that misses."""
        picture = self._graph.convert(picture)
        finds = self._quick_look(picture, _SEARCH_SIDE, step=2)
        faces = self._confirm(picture, finds[:_SEARCH_LOOKS], self.scan(picture))
        return faces or self._as_tight_crop(picture)

    def follow(self, picture: Picture, face: Face) -> Face | None:
        """The same face in a later frame, from a look at its surroundings alone."""
        latest = face
        for _ in range(3):  # a face that was off the middle is looked at again, for exact points
            seen = self._close_look(picture, latest)
            if seen is None or overlap(face.box, seen.box) < _SAME_PLACE:
                return None
            settled = _well_aimed(latest, seen)
            latest = seen
            if settled:
                break
        return latest if latest.confidence >= _SURE and _in_view(latest, picture) else None

    def _quick_look(self, picture: Picture, side: int, step: int) -> list[Face]:
        """What may be faces, in copies each ``step`` times smaller; the large and likely first."""
        finds = [
            face.mapped(back)
            for copy, back in _pyramid(picture, side, step)
            for face in self._graph.detect(copy, _WORTH_A_LOOK)
        ]
        return sorted(finds, key=lambda face: -face.size * face.confidence**4)

    def _as_tight_crop(self, picture: Picture) -> list[Face]:
        """A face that fills the picture. YuNet sees one only if a black frame outlines it."""
        shorter, longer = sorted(picture.shape[:2])
        if shorter < max(_SMALLEST, longer / 2):
            return []
        copy = _shrink(picture, min(LOOK_SIDE / shorter, 1.0) * np.array(picture.shape[:2]))
        framed, back = _bordered(copy, picture, min(copy.shape[:2]) // 3, cv2.BORDER_CONSTANT)
        faces = (face.mapped(back) for face in self.scan(framed))
        return [face for face in faces if face.size > 0.6 * shorter]

    def _close_look(self, picture: Picture, face: Face) -> Face | None:
        aim = _aim(face)
        seen = self._graph.detect(warp(picture, aim, LOOK_SIDE), _WORTH_A_LOOK)
        back = cast("Floats", cv2.invertAffineTransform(aim))
        faces = (found.mapped(back) for found in seen)
        return max(faces, key=lambda found: overlap(face.box, found.box), default=None)

    def _confirm(
        self, picture: Picture, finds: Iterable[Face], known: Iterable[Face]
    ) -> list[Face]:
        faces = list(known)
        for find in finds:
            if _is_new(find, faces) and (face := self.follow(picture, find)):
                faces += [face] if _is_new(face, faces) else []
        return sorted(faces, key=lambda face: -face.size)


def _pyramid(picture: Picture, side: int, step: int) -> Iterator[tuple[Picture, Floats]]:
    """Ever smaller copies, each with the 2x3 matrix that leads back to the picture."""
    height, width = picture.shape[:2]
    if min(height, width) < _SMALLEST:
        return
    scale = min(side / max(height, width), 1.0)
    copy = picture
    while (shorter := min(height, width) * scale) >= _SMALLEST:
        copy = _shrink(copy, scale * np.array([height, width]))
        # A face that fills a small copy is found more surely with some room around it.
        margin = _MARGIN if shorter <= LOOK_SIDE else 0
        yield _bordered(copy, picture, margin, cv2.BORDER_REPLICATE)
        if shorter <= LOOK_FACE * 4 / 3:
            return
        scale /= step


def _bordered(copy: Picture, picture: Picture, margin: int, border: int) -> tuple[Picture, Floats]:
    """A smaller copy with a border round it, and the 2x3 matrix that leads back to the picture."""
    across, down = picture.shape[1] / copy.shape[1], picture.shape[0] / copy.shape[0]
    left, top = across * (0.5 - margin) - 0.5, down * (0.5 - margin) - 0.5
    bordered = cv2.copyMakeBorder(copy, margin, margin, margin, margin, border)
    return cast("Picture", bordered), np.array([[across, 0, left], [0, down, top]], np.float32)


def _shrink(picture: Picture, shape: Floats) -> Picture:
    """Halve while that is possible: OpenCV averages over any other ratio far more slowly."""
    height, width = (round(side) for side in shape.tolist())
    while picture.shape[1] > width or picture.shape[0] > height:
        size = max(picture.shape[1] // 2, width), max(picture.shape[0] // 2, height)
        picture = cast("Picture", cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR))
    return picture


def _aim(face: Face) -> Floats:
    """The 2x3 similarity that puts a face upright in the middle of the close look."""
    angle = cmath.phase(complex(*similarity(face.points, FACE_POINTS)[:, 0].tolist()))
    turn = cmath.rect(LOOK_FACE / max(face.size, 1), angle)
    return as_matrix(turn, LOOK_SIDE / 2 * (1 + 1j) - turn * complex(*face.centre.tolist()))


def _well_aimed(aimed_at: Face, seen: Face) -> bool:
    return cv2.norm(seen.points, aimed_at.points, cv2.NORM_INF) < 0.05 * seen.size


def _in_view(face: Face, picture: Picture) -> bool:
    """Beyond the picture the close look sees only its smeared edge."""
    x, y = face.centre
    return bool(0 <= x < picture.shape[1] and 0 <= y < picture.shape[0])


def _is_new(face: Face, faces: list[Face]) -> bool:
    return all(overlap(face.box, other.box) < _SAME_PLACE for other in faces)
