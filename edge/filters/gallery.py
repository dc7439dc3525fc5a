"""The one scorer: a face's maps against every enrolled template."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edge.arrays import Floats, Spectra
from edge.filters.cohort import Cohort, discount, normalise
from edge.filters.correlation import channel_planes, small_spectra, zero_shift
from edge.filters.stack import StackRunner

_SHORTLIST = 4
_REACH = 4
_MOST_IN_FULL, _SKETCH_AXES, _LONGLIST = 400, 128, 32


def planes_for_stack(templates: Spectra, probe: Spectra, size: tuple[int, int]) -> Floats:
    """One plane for each channel, scaled so that their mean is the whole correlation."""
    return channel_planes(templates, probe * probe.shape[-3], size, _REACH)


@dataclass(frozen=True, eq=False)
class Gallery:
    templates: Spectra
    """(people, channels, height, width // 2 + 1). Each filter has unit length."""
    levels: Floats
    """(people, 2): each template's level against the cohort."""
    cohort: Cohort
    stack: StackRunner | None = None
    """Scores in the units of a zero-shift value. An embedding has no plane, and so no stack."""
    usual: float | None = None
    """What strangers usually score. Without it, no score depends on who else is enrolled."""

    def only(self, places: Sequence[int]) -> "Gallery":
        kept = list(places)
        return replace(self, templates=self.templates[kept], levels=self.levels[kept])

    @cached_property
    def sketches(self) -> Floats | None:
        """In a large gallery, each template along the cohort's main axes: enough to rank by."""
        if len(self.templates) <= _MOST_IN_FULL or not self.cohort:
            return None
        channels, height, _ = self.templates.shape[1:]
        axes = self.cohort.axes[:_SKETCH_AXES]
        axes = axes.reshape(len(axes), channels, height, -1)
        return zero_shift(self.templates, small_spectra(axes), (height, axes.shape[3]))

    def scores(self, maps: Floats) -> Floats:
        """One score for each person; higher means more alike."""
        probe, size = small_spectra(maps), (maps.shape[1], maps.shape[2])
        place = self.cohort.place(maps)
        level = self.cohort.level_at(place)
        if self.sketches is None:
            scores = normalise(zero_shift(self.templates, probe, size), self.levels, level)
        else:
            scores = normalise(self.sketches @ place[:_SKETCH_AXES], self.levels, level)
            best = np.argpartition(scores, -_LONGLIST)[-_LONGLIST:]
            exact = zero_shift(self.templates[best], probe, size)
            scores[best] = normalise(exact, self.levels[best], level)
        if self.stack and len(scores):
            # A network's maps peak at zero shift, so that value can rank. Pixels' often do not.
            count = min(_SHORTLIST, len(scores)) if self.cohort else len(scores)
            best = np.argpartition(scores, -count)[-count:]
            peaks = self.stack.scores(planes_for_stack(self.templates[best], probe, size))
            scores[best] = normalise(peaks, self.levels[best], level)
        return discount(scores, self.usual)
