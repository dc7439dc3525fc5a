"""The one scorer: a face's maps against every enrolled template."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Spectra
from edge.filters.correlation import correlate, psr, spectra_of, zero_shift

_SHORTLIST = 4
_NEAREST_SHARE = 0.1


def level(cohort: Floats, maps: Floats) -> Floats:
    """Mean and spread of the highest scores that ``maps`` gets against a cohort of strangers.

    A face of a kind that the network tells apart poorly is near many strangers. Measuring its
    scores from this level is what lets one threshold hold for everyone.
    """
    if not len(cohort):
        return np.array([0, 1], np.float32)
    scores = cohort @ maps.ravel()
    count = min(max(int(len(scores) * _NEAREST_SHARE), 20), len(scores))
    nearest = np.partition(scores, -count)[-count:]
    return np.array([nearest.mean(), nearest.std() + 1e-6], np.float32)


def normalise(peaks: Floats, template_levels: Floats, probe_level: Floats) -> Floats:
    """The mean of two standard scores: from the template's level, and from the probe's."""
    from_template = (peaks - template_levels[..., 0]) / template_levels[..., 1]
    return np.asarray((from_template + (peaks - probe_level[..., 0]) / probe_level[..., 1]) / 2)


@dataclass(frozen=True, eq=False)
class Gallery:
    templates: Spectra
    """(people, channels, height, width // 2 + 1). Each filter has unit length."""
    levels: Floats
    """(people, 2): each template's ``level``."""
    cohort: Floats
    """(centroids, channels * height * width). Empty for pixels, whose score is the PSR."""

    def scores(self, maps: Floats) -> Floats:
        """One score for each person; higher means more alike."""
        probe, size = spectra_of(maps), (maps.shape[1], maps.shape[2])
        if not len(self.cohort):
            return psr(correlate(self.templates, probe, size))
        probe_level = level(self.cohort, maps)
        scores = normalise(zero_shift(self.templates, probe, size), self.levels, probe_level)
        if size != (1, 1) and len(scores):
            count = min(_SHORTLIST, len(scores))
            best = np.argpartition(scores, -count)[-count:]
            peaks = correlate(self.templates[best], probe, size).max((1, 2))
            scores[best] = normalise(peaks, self.levels[best], probe_level)
        return scores
