"""From a frame to scores: the door's own way, and the usual neural one."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np

from edge.access.verdict import Verdict
from edge.access.visit import Visit
from edge.arrays import Floats, Picture
from edge.cameras.base import Frame
from edge.faces.detect_graph import DetectorGraph
from edge.judge import Judge
from edge.watcher import VisitSettings, Watcher

Step = Callable[[Frame], list[Verdict]]
"""Takes one visit's frames in turn."""


def watching(judge: Judge) -> Step:
    """What the daemon runs on each frame, less liveness."""
    return Watcher(judge, VisitSettings(liveness=False)).see


class NeuralPeer:
    """YuNet at 320x256 and a face network on each frame, then a cosine with each person."""

    def __init__(self, judge: Judge, yunet: bytes) -> None:
        self._judge, self._detector = judge, DetectorGraph(yunet)
        self._people = np.ascontiguousarray(judge.gallery.templates.real[:, :, 0, 0])

    def _embed(self, picture: Picture) -> Floats | None:
        small = cast("Picture", cv2.resize(picture, (320, 240)))
        if not (faces := self._detector.detect(small, 0.6)):
            return None
        points = max(faces, key=lambda face: face.size).points * (picture.shape[1] / 320)
        return self._judge.channels.maps(picture, points)

    def scoring(self) -> Step:
        def step(frame: Frame) -> list[Verdict]:
            if (embedding := self._embed(frame.picture)) is not None:
                self._people.dot(embedding.ravel())
            return []

        return step

    def deciding(self) -> Step:
        """A cosine has no threshold, so this borrows the door's calibration and its visits."""
        visit = Visit(0, needs_turn=False)

        def step(frame: Frame) -> list[Verdict]:
            if (embedding := self._embed(frame.picture)) is not None:
                visit.add(self._judge.gallery.scores(embedding), self._judge.thresholds)
            return [visit.verdict()] if visit.accepted else []

        return step
