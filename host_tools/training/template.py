"""One person's template, from the maps of their photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Spectra
from edge.filters.channels import unit
from edge.filters.cohort import Cohort, normalise
from edge.filters.correlation import planes_of, spectra_of
from edge.filters.gallery import Gallery
from edge.filters.stack import StackRunner
from host_tools.training.mace import design

_NOISE = 0.99
"""Maps and patches are nearly white as they come: more whitening would only lift their noise."""
_MAX_CONSTRAINTS = 8


@dataclass(frozen=True, eq=False)
class Template:
    spectrum: Spectra
    level: Floats


def make_template(maps: Floats, cohort: Cohort) -> Template:
    """Many photos are pooled first: a filter held to each of them would fit their noise."""
    groups = np.array_split(maps, min(len(maps), _MAX_CONSTRAINTS))
    pooled = np.array([unit(group.mean(0), None) for group in groups])
    spectrum = design(pooled, _NOISE)
    spatial = unit(planes_of(spectrum, (maps.shape[2], maps.shape[3])), None)
    return Template(spectra_of(spatial), cohort.level(spatial))


def gallery_of(
    templates: Sequence[Template], cohort: Cohort, shape: Sequence[int], stack: bytes = b""
) -> Gallery:
    spectra = np.array([template.spectrum for template in templates], np.complex64)
    levels = np.array([template.level for template in templates], np.float32)
    half = (-1, shape[0], shape[1], shape[2] // 2 + 1)
    runner = StackRunner(stack) if stack else None
    return Gallery(spectra.reshape(half), levels.reshape(-1, 2), cohort, runner)


def one_person(maps: Floats, cohort: Cohort, floor: float) -> tuple[list[int], float | None]:
    """Which photos show the person whom most of them show, and how well those agree.

    A filter peaks alike for every photo that it is given, so one photo of someone else would let
    that person in. From the most typical photo, the others join while they score ``floor`` against
    those before. Agreement is the median of those scores; pixels are too weak to tell.
    """
    if not cohort:
        return list(range(len(maps))), None
    flat = maps.reshape(len(maps), -1)
    levels = np.array([cohort.level(photo) for photo in flat])
    kept, joined = [int((flat @ flat.sum(0)).round(4).argmax())], []
    while len(kept) < len(flat):
        so_far = unit(flat[kept].mean(0))
        scores = normalise(flat @ so_far, levels, cohort.level(so_far))
        scores[kept] = -np.inf
        if scores.max() < floor:
            break
        kept.append(int(scores.argmax()))
        joined.append(scores.max())
    return sorted(kept), float(np.median(joined)) if joined else None
