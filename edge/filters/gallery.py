"""The one scorer: a face's maps against every enrolled template."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Spectra
from edge.filters.cohort import Cohort, normalise
from edge.filters.correlation import correlate, psr, spectra_of, zero_shift

_SHORTLIST = 4


@dataclass(frozen=True, eq=False)
class Gallery:
    templates: Spectra
    """(people, channels, height, width // 2 + 1). Each filter has unit length."""
    levels: Floats
    """(people, 2): each template's level against the cohort."""
    cohort: Cohort
    """Pixels have none, and their score is the PSR."""

    def only(self, places: Sequence[int]) -> "Gallery":
        return Gallery(self.templates[list(places)], self.levels[list(places)], self.cohort)

    def scores(self, maps: Floats) -> Floats:
        """One score for each person; higher means more alike."""
        probe, size = spectra_of(maps), (maps.shape[1], maps.shape[2])
        if not self.cohort:
            return psr(correlate(self.templates, probe, size))
        probe_level = self.cohort.level(maps)
        scores = normalise(zero_shift(self.templates, probe, size), self.levels, probe_level)
        if size != (1, 1) and len(scores):
            count = min(_SHORTLIST, len(scores))
            best = np.argpartition(scores, -count)[-count:]
            peaks = correlate(self.templates[best], probe, size).max((1, 2))
            scores[best] = normalise(peaks, self.levels[best], probe_level)
        return scores
