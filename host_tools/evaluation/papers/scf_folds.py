"""The SCF paper's protocol (section 2.2): image against image, in folds that share no person."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.filters.patches import PatchGrid
from host_tools.evaluation.papers.faces import FaceSet
from host_tools.evaluation.papers.pairs import Pairs
from host_tools.training.scf.stack import Stack, peak
from host_tools.training.scf.train import Batch, Recipe, Training, train

FOLDS = 5
_GROUPS = 3  # of a fold's training people, for the choices that training makes
_GENUINE_SHARE = 0.25  # of the training pairs
_BATCH = 64

_Job = tuple[int, Pairs]
Track = Callable[[list[_Job], str], Iterable[_Job]]
"""Hands the jobs on, and may show their progress under the given description."""


@dataclass(frozen=True)
class Budget:
    """The most pairs that a fold trains on, and is tested on: all of them, for None."""

    training: int
    test: int | None = None


@dataclass(frozen=True)
class Fold:
    people: tuple[str, ...]
    """Those tested. Training saw all the others."""
    training: Training
    genuine: NDArray[np.bool_]
    patch_peaks: Floats
    """For each test pair, the mean of the peaks of layer 0's planes."""
    summed: Floats
    """The peak of the mean of layer 0's planes."""
    by_depth: Floats
    """(pairs, layers + 1). On training impostors, 0 is the median and 1 the 99th percentile."""


def read_yale(folder: Path, size: int) -> FaceSet:
    return FaceSet.read(folder, size, min_people=2 * FOLDS, min_pictures=2)


def pairs_of(people: NDArray[np.intp], fold: int, budget: Budget) -> tuple[list[Pairs], Pairs]:
    """A fold's groups of training pairs, and its test pairs. People are dealt out in turn."""
    everyone = np.unique(people)
    tested = everyone[fold::FOLDS]
    others = np.setdiff1d(everyone, tested)
    groups = [
        Pairs.among(people, others[group::_GROUPS]).sample(
            budget.training // _GROUPS, fold, _GENUINE_SHARE
        )
        for group in range(_GROUPS)
    ]
    test = Pairs.among(people, tested)
    return groups, test.sample(budget.test or len(test), fold)


class Experiment:
    """A set of faces cut into one grid of patches."""

    def __init__(self, faces: FaceSet, grid: int, track: Track = lambda jobs, _: jobs) -> None:
        self._faces, self._track = faces, track
        self.grid = PatchGrid(faces.faces.shape[-1], grid)
        self._spectra = [self.grid.spectra(face) for face in faces.faces]

    def folds(self, recipe: Recipe, budget: Budget) -> list[Fold]:
        return [self._fold(fold, recipe, budget) for fold in range(FOLDS)]

    def _fold(self, fold: int, recipe: Recipe, budget: Budget) -> Fold:
        groups, test = pairs_of(self._faces.people, fold, budget)
        name, passes = f"Fold {fold + 1} of {FOLDS}", count(1)
        training = train(
            lambda: self._batches(groups, f"{name}: training pass {next(passes)}"), recipe
        )
        # Each fold chooses its own layers, so scores need one scale before they can be pooled.
        impostors = self._batches([each[~each.genuine] for each in groups], f"{name}: scaling")
        median, high = np.quantile(_scores(training.deepest, impostors)[1], [0.5, 0.99], axis=0)
        peaks, raw = _scores(training.deepest, self._batches([test], f"{name}: testing"))
        scaled = ((raw - median) / np.maximum(high - median, 1e-9)).astype(np.float32)
        return Fold(
            self._faces.names[fold::FOLDS], training, test.genuine, peaks, raw[:, 0], scaled
        )

    def _batches(self, groups: list[Pairs], description: str) -> Iterator[Batch]:
        jobs = [(group, part) for group, pairs in enumerate(groups) for part in pairs.split(_BATCH)]
        for group, pairs in self._track(jobs, description):
            planes = [self.grid.planes(self._spectra[a], self._spectra[b]) for a, b in pairs.faces]
            yield Batch(np.stack(planes), pairs.genuine, group)


def _scores(stack: Stack, batches: Iterable[Batch]) -> tuple[Floats, Floats]:
    """The mean of the patches' peaks (pairs,), and the score at each depth (pairs, layers + 1)."""
    peaks, by_depth = [], []
    for batch in batches:
        peaks.append(batch.planes.max((2, 3)).mean(1))
        by_depth.append(peak(stack.trace(batch.planes)))
    return np.concatenate(peaks), np.concatenate(by_depth)
