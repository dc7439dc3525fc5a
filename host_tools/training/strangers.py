"""Measure a calibration from the faces of strangers."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from edge.arrays import Floats
from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.filters.channels import Channels, unit
from edge.filters.cohort import NO_COHORT, Cohort
from edge.filters.gallery import Gallery
from host_tools.site.enrolment import gather
from host_tools.site.photos import find_media
from host_tools.training.calibration import Calibration
from host_tools.training.door_stack import FEWEST_PHOTOS, fit_stack
from host_tools.training.spoil import Sighting, maps_of
from host_tools.training.template import gallery_of, make_template

MIN_STRANGERS = 150
MIN_PHOTOS = 300
_MAX_STRANGERS = 4000
_MAX_CENTROIDS = 3200
_KEPT_ENERGY = 0.995
_PER_CENTROID = 3
_ENROLLED_PHOTOS = 5
_COUNTED = 30
"""The tail is measured as far as this many comparisons lie beyond it."""


def centroids(maps: Floats, count: int) -> Floats:
    """About ``count`` unit means of like faces, each of at least three."""
    flat = maps.reshape(len(maps), -1)
    with warnings.catch_warnings(action="ignore"):  # of empty clusters, which are dropped below
        seeds = flat[np.random.default_rng(0).choice(len(flat), count, replace=False)]
        means = unit(kmeans2(flat, seeds, 3, minit="matrix")[0])
    # Each takes at least its nearest faces, so that no centroid is one person's photo.
    nearness = means @ flat.T
    members = nearness == nearness.max(0)
    members |= nearness >= np.sort(nearness)[:, -_PER_CENTROID, None]
    return unit(members.astype(np.float32) @ flat)


def cohort_of(means: Floats) -> Cohort:
    """These centroids along their main axes, at the precision that a bundle carries."""
    _, strengths, axes = np.linalg.svd(means, full_matrices=False)
    axes = axes[: np.searchsorted(np.cumsum(strengths**2), _KEPT_ENERGY * len(means)) + 1]
    return Cohort(*(part.astype(np.float16).astype(np.float32) for part in (axes, means @ axes.T)))


def stranger_scores(
    people: Sequence[Floats], cohort: Cohort, stack: bytes
) -> tuple[Gallery, Floats, NDArray[np.int64]]:
    """Everyone's template, the scores of each one's first photos, and whose each photo is."""
    photos = [maps[:_ENROLLED_PHOTOS] for maps in people]
    templates = [make_template(maps, cohort) for maps in photos]
    gallery = gallery_of(templates, cohort, photos[0][0].shape, stack)
    owner = np.repeat(np.arange(len(photos)), [len(maps) for maps in photos])
    return gallery, np.array([gallery.scores(probe) for maps in photos for probe in maps]), owner


def _median_genuine(people: Sequence[Floats], cohort: Cohort) -> float:
    scores = [
        gallery_of([make_template(maps[1:], cohort)], cohort, maps[0].shape).scores(maps[0])
        for maps in people
        if len(maps) >= FEWEST_PHOTOS
    ]
    return float(np.median(scores)) if len(scores) >= _COUNTED else 0.0


def measure(
    channels: Channels,
    cohort: Cohort,
    people: Sequence[Sequence[Sighting]],
    apart: NDArray[np.bool_],
) -> Calibration:
    """Fit a stack to ``people``, and score the pairs of them that ``apart`` says to count."""
    stack = fit_stack(people, channels, cohort)
    maps = [maps_of(photos[:_ENROLLED_PHOTOS], channels) for photos in people]
    _, scores, owner = stranger_scores(maps, cohort, stack)
    impostor = scores[apart[owner]]
    decades = np.linspace(0.05, np.log10(len(impostor) / _COUNTED), 40)
    firsts = np.array([photos[0].ravel() for photos in maps])
    return Calibration(
        cohort=cohort,
        tail=np.array([decades, np.quantile(impostor, 1 - 10**-decades)], np.float32),
        continuity=float(np.quantile((firsts @ firsts.T)[apart], 0.97)),
        witness=channels.witness,
        stack=stack,
        genuine=_median_genuine(maps, cohort),
    )


def calibrate_from(
    folder: Path,
    finder: FaceFinder,
    channels: Channels,
    progress: Callable[[Sequence[list[Path]]], Iterable[list[Path]]],
) -> Calibration:
    """Each subfolder, and each loose photo, is one stranger. A third of them make the cohort."""
    files: dict[str, list[Path]] = {}
    for path in find_media([folder]):
        files.setdefault((*path.relative_to(folder.absolute()).parts, "")[0], []).append(path)
    groups = list(files.values())
    chosen = np.random.default_rng(0).permutation(len(groups))[:_MAX_STRANGERS]
    people = [
        [(portrait.picture, portrait.points) for portrait in portraits]
        for paths in progress([groups[i][:10] for i in chosen])
        if (portraits := gather(paths, finder)[0])
    ]
    if len(people) < MIN_STRANGERS or sum(map(len, people)) < MIN_PHOTOS:
        raise MacegateError(
            f"{folder} shows {len(people)} strangers in {sum(map(len, people))} usable photos; "
            f"give at least {MIN_STRANGERS} people in {MIN_PHOTOS} photos, a folder for each."
        )
    cohort = NO_COHORT
    if channels.model is not None:
        third, people = people[: len(people) // 3], people[len(people) // 3 :]
        faces = np.concatenate([maps_of(photos, channels) for photos in third])
        cohort = cohort_of(centroids(faces, min(len(faces) // _PER_CENTROID, _MAX_CENTROIDS)))
    return measure(channels, cohort, people, ~np.eye(len(people), dtype=bool))
