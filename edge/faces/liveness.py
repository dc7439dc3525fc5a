"""Tell a turning head from a print. A video of a turn, or a mask, is not told from a head."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Picture
from edge.faces.detect_graph import Face
from edge.faces.parallax import View, parallax

_SECONDS, _MOST_FRAMES = 4.0, 128
"""How much of the track is kept."""
_LONGEST_GAP = 0.75
"""Seconds between frames."""
_LONGEST_MOVE = 0.5
"""Of the face between frames, in face sizes."""

# Poses and parallax are in eye distances. A turn of 30 degrees changes the pose by about 0.27.
_LEAST_TURN, _MOST_TURN = 0.1, 0.34
_WIDE = 0.8
"""Of the widest turn on offer."""
_LONGEST_STEP = 0.2
_LEAST_PARALLAX = 0.04
_ON_THE_WAY = ((0.1, 0.5), (0.5, 0.9))
"""A turn must have been seen in each of these parts of it."""
_LEAST_IN_A_STAGE = 0.003
"""Each of the three stages between those views must show parallax: two or three stills cannot."""
_LEAST_IN_ALL_STAGES = 0.008
"""Flow over a whole turn is now and then wrong both ways alike; the short ones must bear it out."""


@dataclass(eq=False)
class _Sighting:
    view: View
    face: Face
    time: float
    tries: int = 0


class Liveness:
    """Watches one unbroken track. Its caller sees to it that every frame shows the same person."""

    def __init__(self) -> None:
        self._seen: deque[_Sighting] = deque(maxlen=_MOST_FRAMES)
        self._passed = False

    def reset(self) -> None:
        self._seen.clear()
        self._passed = False

    def observe(self, picture: Picture, face: Face, time: float) -> bool:
        """Take the next frame, at ``time`` seconds. True from the first turn until ``reset``."""
        if self._passed:
            return True
        if not np.isfinite([*face.points.flat, *face.box, time]).all():
            self.reset()
            return False
        latest = _Sighting(View.of(picture, face.points), face, time)
        if self._seen and not _follows(self._seen[-1], latest):
            self.reset()
        self._seen.append(latest)
        while time - self._seen[0].time > _SECONDS:
            self._seen.popleft()
        turn = self._likeliest_turn()
        self._passed = turn is not None and _shows_a_head(turn)
        return self._passed

    def _likeliest_turn(self) -> list[View] | None:
        """Four views, in order, of a turn that ends at the latest frame."""
        seen = list(self._seen)
        poses = np.array([sighting.view.pose for sighting in seen])
        sizes = np.abs(poses - poses[-1])
        starts = np.flatnonzero((sizes >= _LEAST_TURN) & (sizes <= _MOST_TURN)).tolist()
        turns = {start: stages for start in starts if (stages := _stages(poses, start))}
        if not turns:
            return None
        # Wide turns show most. Of the frames that would do, the least tried is taken, so that one
        # blurred frame cannot spoil every try.
        widest = sizes[list(turns)].max()
        wide = [start for start in turns if sizes[start] >= _WIDE * widest]
        start = min(wide, key=lambda start: (seen[start].tries, -sizes[start]))
        between = [min(stage, key=lambda index: seen[index].tries) for stage in turns[start]]
        for index in (start, *between):
            seen[index].tries += 1
        return [seen[index].view for index in (start, *between, -1)]


def _follows(earlier: _Sighting, later: _Sighting) -> bool:
    moved = float(np.linalg.norm(later.face.centre - earlier.face.centre))
    return (
        0 <= later.time - earlier.time <= _LONGEST_GAP
        and moved <= _LONGEST_MOVE * earlier.face.size
        and abs(later.view.pose - earlier.view.pose) <= _LONGEST_STEP
    )


def _stages(poses: NDArray[np.float64], start: int) -> list[list[int]] | None:
    """The frames in each part of the turn from ``start`` to the end, the most central first."""
    progress = (poses[start:] - poses[start]) / (poses[-1] - poses[start])
    stages = []
    for low, high in _ON_THE_WAY:
        off = np.abs(progress - (low + high) / 2)
        nearest = off.argsort()[: np.count_nonzero(off < (high - low) / 2)]
        stages.append((start + nearest).tolist())
    return stages if all(stages) else None


def _shows_a_head(turn: list[View]) -> bool:
    """One pair of flows. Up to three more are spent only on a turn that is about to pass."""
    if not parallax(turn[0], turn[-1]).least >= _LEAST_PARALLAX:
        return False
    total = 0.0
    for before, after in pairwise(turn):
        stage = parallax(before, after)
        if not stage.likely >= _LEAST_IN_A_STAGE:
            return False
        total += stage.least
    return total >= _LEAST_IN_ALL_STAGES
