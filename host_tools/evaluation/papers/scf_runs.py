"""Runs of the SCF experiment, each with its folds' scores pooled as in the paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from host_tools.evaluation.papers.faces import FaceSet
from host_tools.evaluation.papers.scf_folds import Budget, Experiment, Fold
from host_tools.training.scf.separation import Separation
from host_tools.training.scf.train import Recipe
from host_tools.training.scf.variants import METHODS, Variant

GRIDS = range(1, 7)


@dataclass(frozen=True)
class Spread:
    """Histograms of both kinds of score, as shares of each kind."""

    edges: NDArray[np.float64]
    genuine: NDArray[np.float64]
    impostor: NDArray[np.float64]

    @classmethod
    def of(cls, scores: Floats, genuine: NDArray[np.bool_]) -> "Spread":
        edges = np.histogram_bin_edges(scores.astype(np.float64), 120)
        same, other = (np.histogram(scores[kind], edges)[0] for kind in (genuine, ~genuine))
        return cls(edges, same / same.sum(), other / other.sum())


@dataclass(frozen=True)
class FoldSummary:
    people: tuple[str, ...]
    variants: tuple[Variant, ...]
    depth: int
    final: Separation


@dataclass(frozen=True)
class Run:
    grid: int
    method: str
    genuine_pairs: int
    impostor_pairs: int
    layers: tuple[Separation, ...]
    """Layer 0 is the mean of the patches' peaks, as it has no stack to combine them."""
    spreads: tuple[Spread, ...]
    summed: Separation
    final: Separation
    """With each fold's stack cut to the depth that its training chose."""
    folds: tuple[FoldSummary, ...]


def pool(grid: int, method: str, folds: Sequence[Fold]) -> Run:
    genuine = np.concatenate([fold.genuine for fold in folds])
    layers = [
        np.concatenate([fold.patch_peaks for fold in folds]),
        *np.concatenate([fold.by_depth for fold in folds]).T[1:],
    ]
    finals = [fold.by_depth[:, fold.training.depth] for fold in folds]
    return Run(
        grid=grid,
        method=method,
        genuine_pairs=int(genuine.sum()),
        impostor_pairs=int((~genuine).sum()),
        layers=tuple(Separation.of(scores, genuine) for scores in layers),
        spreads=tuple(Spread.of(scores, genuine) for scores in layers),
        summed=Separation.of(np.concatenate([fold.summed for fold in folds]), genuine),
        final=Separation.of(np.concatenate(finals), genuine),
        folds=tuple(
            FoldSummary(
                fold.people,
                tuple(layer.variant for layer in fold.training.deepest.layers),
                fold.training.depth,
                Separation.of(final, fold.genuine),
            )
            for fold, final in zip(folds, finals, strict=True)
        ),
    )


def run(experiment: Experiment, method: str, layers: int, budget: Budget) -> Run:
    folds = experiment.folds(Recipe(layers, METHODS[method]), budget)
    return pool(experiment.grid.grid, method, folds)


def sweep(faces: FaceSet, layers: int, budget: Budget) -> Iterator[Run]:
    """Every method on every grid."""
    for grid in GRIDS:
        experiment = Experiment(faces, grid)
        for method in METHODS:
            yield run(experiment, method, layers, budget)
