"""The training portraits, model-labelled by YuNet."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.errors import MacegateError
from edge.faces.detect_graph import DetectorGraph, Face, overlap

SIDE = 144
MIRRORED = [1, 0, 2, 4, 3]
"""The order of the five points after a left-right flip."""
_VIEWS = (160, 192, 256)
_MOST_OTHERS = 6


@dataclass(frozen=True)
class Portraits:
    """Grey pictures with one upright face in the middle of each."""

    pictures: Picture
    """(n, SIDE, SIDE)."""
    boxes: Floats
    """(n, 4): x, y, width, height."""
    points: Floats
    """(n, 5, 2)."""
    others: Floats
    """(n, 6, 4): boxes of whatever else may be a face, padded with zeros."""


def _views(teacher: DetectorGraph, picture: Picture) -> list[Face]:
    """All that the teacher sees at three scales, plain and mirrored, in the picture's pixels."""
    faces = []
    for side in _VIEWS:
        view = np.asarray(
            cv2.resize(picture, (side, side), interpolation=cv2.INTER_CUBIC), np.uint8
        )
        scale = SIDE / side
        shift = (scale - 1) / 2
        plain = np.array([[scale, 0, shift], [0, scale, shift]], np.float32)
        mirror = np.array([[-scale, 0, SIDE - 1 - shift], [0, scale, shift]], np.float32)
        faces += [face.mapped(plain) for face in teacher.detect(view, 0.4)]
        for face in teacher.detect(np.ascontiguousarray(view[:, ::-1]), 0.4):
            faces.append(Face(face.box, face.points[MIRRORED], face.confidence).mapped(mirror))
    return faces


def label(teacher: DetectorGraph, picture: Picture) -> tuple[Floats, Floats, Floats] | None:
    """The middle face's box and points, averaged over the views, and the other boxes."""
    faces = sorted(_views(teacher, picture), key=lambda face: -face.confidence)
    middle = [f for f in faces if np.abs(f.centre - SIDE / 2).max() < SIDE / 8 and f.size > 40]
    if len(middle) != 2 * len(_VIEWS):
        return None
    boxes = [np.mean([face.box for face in middle], 0)]
    for face in faces:
        if max(overlap(face.box, box) for box in boxes) < 0.4:
            boxes.append(face.box)
    others = np.array([*boxes[1:], *np.zeros((_MOST_OTHERS, 4))][:_MOST_OTHERS], np.float32)
    return boxes[0], np.mean([face.points for face in middle], 0), others


def read_portraits(folder: Path, yunet: bytes) -> Portraits:
    """Label ``folder/<person>/*``, leaving out pictures whose face some view missed."""
    teacher = DetectorGraph(yunet)
    rows = []
    for path in sorted(folder.glob("*/*")):
        read = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        if read is not None:
            picture = cv2.resize(read, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.uint8)
            if labels := label(teacher, picture):
                rows.append((picture, *labels))
    if not rows:
        raise MacegateError(f"No portraits in {folder}; give LFW, with a folder for each person.")
    return Portraits(*(np.array(column) for column in zip(*rows, strict=True)))
