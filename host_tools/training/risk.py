"""From the operator's risk to thresholds, for one gallery."""

import math

import numpy as np

from edge.access.verdict import Thresholds
from edge.access.visit import TRIES
from edge.filters.cohort import FEWEST_FOR_A_DISCOUNT, discount, normalise
from edge.filters.correlation import zero_shift
from edge.filters.gallery import Gallery
from host_tools.training.calibration import Calibration

# In decades. docs/accuracy.md says how each was set.
_LEAST_MARGIN = 0.4
_WITHOUT_DISCOUNT, _TOO_FEW_TO_TELL, _MOST_FOR_CROWDING = 2.4, 1.0, 1.8
_MARGIN_FOR_PIXELS = 2.0
_MEMBERS_NEED, _MOST_TO_SPARE = 6.1, 1.0
_TURNED_RARITY = 3

_FEWEST_TO_TELL, _MOST_TO_TRY = 5, 100


def crowding(gallery: Gallery, calibration: Calibration, size: tuple[int, int]) -> float:
    """The margin for members who are more alike than the calibration's strangers.

    People who share a camera, its light or an ancestry score higher against each other, and so
    will the strangers at their door.
    """
    people = len(gallery.templates)
    if people < _FEWEST_TO_TELL:
        return _WITHOUT_DISCOUNT if people < FEWEST_FOR_A_DISCOUNT else _TOO_FEW_TO_TELL
    nearest = []
    for i in range(0, people, -(-people // _MOST_TO_TRY)):
        peaks = zero_shift(gallery.templates, gallery.templates[i], size)
        others = np.delete(normalise(peaks, gallery.levels, gallery.levels[i]), i)
        nearest.append(discount(others, calibration.usual).max())
    expected = -math.log10(1 - 0.5 ** (1 / (people - 1)))  # the median best of so many strangers
    found = calibration.rarity_of(float(np.median(nearest)))
    # An excess at these common scores is about twice as large at a threshold. But among few members
    # it is mostly a shift of all scores, which the discount takes back, so their cap is lower.
    measured = min(2 * max(found - expected, 0), expected**2, _MOST_FOR_CROWDING)
    # One more member never earns a lower threshold than the galleries that are too small to tell.
    return max(measured, _TOO_FEW_TO_TELL - math.log10(people / (_FEWEST_TO_TELL - 1)))


def _to_spare(calibration: Calibration) -> float:
    """Members clear the threshold easily with a strong network, so that room goes to safety.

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
