"""From the operator's risk to thresholds, for one gallery."""

import math

import numpy as np

from edge.access.verdict import Thresholds
from edge.access.visit import TRIES
from edge.filters.cohort import discount, normalise
from edge.filters.correlation import zero_shift
from edge.filters.gallery import Gallery
from host_tools.training.calibration import Calibration

# In decades. Set on Yale B, AMP and NUAA 0010 to 0015, where everyone shares a camera.
_LEAST_MARGIN, _MOST_CROWDING = 0.4, 1.8
_MARGIN_FOR_PIXELS = 2.0
_MEMBERS_NEED, _MOST_TO_SPARE = 6.5, 1.0
_FEWEST_TO_TELL, _MOST_TO_TRY = 5, 100
_TURNED_RARITY = 3


def crowding(gallery: Gallery, calibration: Calibration, size: tuple[int, int]) -> float:
    """How many decades more alike the members are to each other than web photos of strangers.

    People who share a camera, its light or an ancestry score higher against each other, and so
    will the strangers at their door. A gallery too small to tell is taken for the worst.
    """
    people = len(gallery.templates)
    if people < _FEWEST_TO_TELL:
        return _MOST_CROWDING
    nearest = []
    for i in range(0, people, -(-people // _MOST_TO_TRY)):
        peaks = zero_shift(gallery.templates, gallery.templates[i], size)
        others = np.delete(normalise(peaks, gallery.levels, gallery.levels[i]), i)
        nearest.append(discount(others, calibration.usual).max())
    expected = -math.log10(1 - 0.5 ** (1 / (people - 1)))  # the median best of so many strangers
    found = calibration.rarity_of(float(np.median(nearest)))
    # Among few members this mostly measures a shift of all scores, which the discount takes back.
    return min(max(found - expected, 0), expected, _MOST_CROWDING)


def _to_spare(calibration: Calibration) -> float:
    """Members clear the threshold easily with a strong network, so some of that room goes to safety.

    No calibration foresees relatives, or the odd pair whom a network confuses.
    """
    room = calibration.rarity_of(calibration.genuine) - _MEMBERS_NEED
    return min(max(room, 0), _MOST_TO_SPARE)


def thresholds(gallery: Gallery, calibration: Calibration, risk: float) -> Thresholds:
    """``risk`` is in percent. A stranger has one chance against each person in the gallery."""
    _, height, width = calibration.witness.shape
    margin = _LEAST_MARGIN + crowding(gallery, calibration, (height, width))
    margin += _to_spare(calibration) if gallery.cohort else _MARGIN_FOR_PIXELS
    rarity = math.log10(100 / risk * max(len(gallery.templates), 1)) + margin
    return Thresholds(
        still=calibration.score_at(rarity),
        visit=calibration.score_at(rarity + math.log10(TRIES)),
        turned=calibration.score_at(min(_TURNED_RARITY, rarity)),
        lead=calibration.score_at(4) - calibration.score_at(3),
        continuity=calibration.continuity,
    )
