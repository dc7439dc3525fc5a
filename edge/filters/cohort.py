"""Measure scores from how high a face scores against strangers.

A face of a kind that the network tells apart poorly is near many strangers. Taking that level
away is what lets one threshold hold for everyone.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats

_NEAREST = 50
_TYPICAL_SPREAD = 0.04
FEWEST_FOR_A_DISCOUNT = 3
_DISCOUNT = 0.6


@dataclass(frozen=True, eq=False)
class Cohort:
    """Unit centroids of several strangers each, never one face. Empty, and false, for pixels."""

    axes: Floats
    """(rank, size of the maps). Maps span few directions, so this keeps the cohort small."""
    centroids: Floats
    """(count, rank), along those axes."""

    def __bool__(self) -> bool:
        return bool(len(self.centroids))

    def place(self, maps: Floats) -> Floats:
        """Where ``maps`` lies along the axes, the main ones first."""
        return self.axes @ maps.ravel() if self else np.zeros(0, np.float32)

    def level(self, maps: Floats) -> Floats:
        """Mean and spread of the highest scores that ``maps`` gets against the centroids."""
        return self.level_at(self.place(maps))

    def level_at(self, place: Floats) -> Floats:
        if not self:
            return np.array([0, _TYPICAL_SPREAD], np.float32)
        scores = self.centroids @ place
        count = min(_NEAREST, len(scores) // 2)
        nearest = np.partition(scores, -count)[-count:]
        # A spread of so few is noisy, so it is drawn halfway toward the typical one.
        mean, deviation = (value.item() for value in cv2.meanStdDev(nearest))
        return np.array([mean, (_TYPICAL_SPREAD * (deviation + 1e-4)) ** 0.5], np.float32)


NO_COHORT = Cohort(np.zeros((0, 0), np.float32), np.zeros((0, 0), np.float32))


def normalise(peaks: Floats, template_levels: Floats, probe_level: Floats) -> Floats:
    """The mean of two standard scores: from the template's level, and from the probe's."""
    from_template = (peaks - template_levels[..., 0]) / template_levels[..., 1]
    return np.asarray((from_template + (peaks - probe_level[..., 0]) / probe_level[..., 1]) / 2)


def discount(scores: Floats, usual: float | None) -> Floats:
    """Take back some of what a face gains against everyone in a gallery, along the last axis.

    A face in the members' own light, or before their camera, resembles them all. ``usual`` is what
    strangers elsewhere score. No score is ever raised, so a calibration made without this holds.
    """
    people = scores.shape[-1]
    if usual is None or people < FEWEST_FOR_A_DISCOUNT:
        return scores
    others = (scores.sum(-1, keepdims=True) - scores.max(-1, keepdims=True)) / (people - 1)
    return np.asarray(scores - _DISCOUNT * np.maximum(others - usual, 0), np.float32)
