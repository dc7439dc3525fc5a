"""Trains a stack layer by layer, making every choice on people that the filters have not seen.

The pairs come in groups that share no person. Beside the stack that learns from all of them grows
one for each group that learns from all the others, and is scored on that group alone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Spectra
from edge.errors import MacegateError
from edge.filters.correlation import spectra_of
from host_tools.training.scf.equations import NormalEquations
from host_tools.training.scf.layer import Layer, activate, outputs_of
from host_tools.training.scf.separation import Separation, best_depth
from host_tools.training.scf.stack import Stack, peak
from host_tools.training.scf.variants import ALL_VARIANTS, Variant


@dataclass(frozen=True)
class Batch:
    planes: Floats
    """(pairs, N, height, width)"""
    genuine: NDArray[np.bool_]
    group: int
    """Pairs of different groups share no person. There must be two groups or more."""


Batches = Callable[[], Iterable[Batch]]
"""Gives the same pairs at each call: once to begin with, then twice for each layer."""


@dataclass(frozen=True)
class Recipe:
    layers: int = 3
    variants: Sequence[Variant] = ALL_VARIANTS
    gains: Sequence[float] = (0.25, 1, 4, 16)
    """To choose from, as multiples of a genuine pair's mean score before any layer."""
    ridge: float = 0.01


@dataclass(frozen=True)
class Training:
    deepest: Stack
    """Every layer that was trained, whether it helped or not."""
    held_out: tuple[Separation, ...]
    """Cross-validated results with no layer, then with each."""

    @property
    def depth(self) -> int:
        return best_depth(self.held_out)

    @property
    def stack(self) -> Stack:
        """The one to use. It has no layers if none helped."""
        return self.deepest.cut(self.depth)


def train(batches: Batches, recipe: Recipe | None = None) -> Training:
    """Only one batch of planes is held at a time; a few scores are kept for each pair."""
    recipe = recipe or Recipe()
    shape, groups, scores, genuine = _survey(batches())
    held_out = [Separation.of(scores, genuine)]
    gains = [gain * abs(float(scores[genuine].mean())) for gain in recipe.gains]
    choices = list(product(recipe.variants, gains))
    stacks: dict[int | None, Stack] = dict.fromkeys([None, *groups], Stack(shape))
    for _ in range(recipe.layers):
        filters = _fit(batches(), stacks, recipe.ridge)
        trials = [
            list(_try(stacks[b.group].refine(b.planes), filters[b.group], recipe.variants, gains))
            for b in batches()
        ]
        found = [Separation.of(np.concatenate(each), genuine) for each in zip(*trials, strict=True)]
        best = min(found, key=lambda one: (not one.beats(held_out), one.errors, -one.fisher))
        choice = choices[found.index(best)]
        stacks = {key: stack.topped(Layer(filters[key], *choice)) for key, stack in stacks.items()}
        held_out.append(best)
    return Training(stacks[None], tuple(held_out))


def _survey(
    batches: Iterable[Batch],
) -> tuple[tuple[int, int, int], set[int], Floats, NDArray[np.bool_]]:
    """The planes' shape, the groups, and each pair's score and label before any layer."""
    shapes, groups, scores, labels = set(), set(), [], []
    for batch in batches:
        if not np.isfinite(batch.planes).all():
            raise MacegateError("A plane holds a value that is not a number; check its source.")
        shapes.add(batch.planes.shape[1:])
        groups.add(batch.group)
        scores.append(peak(batch.planes.mean(1)))
        labels.append(batch.genuine)
    if len(groups) < 2 or len(np.unique(genuine := np.concatenate(labels))) < 2:
        raise MacegateError(
            "A stack needs genuine and impostor pairs from two groups of people; add more people."
        )
    ((count, height, width),) = shapes
    return (count, height, width), groups, np.concatenate(scores), genuine


def _fit(
    batches: Iterable[Batch], stacks: dict[int | None, Stack], ridge: float
) -> dict[int | None, Spectra]:
    """The next filter of each stack, from every group but the one that the stack is keyed by."""
    equations = {key: NormalEquations(stack.shape) for key, stack in stacks.items()}
    for batch in batches:
        for key, stack in stacks.items():
            if key != batch.group:
                equations[key].add(stack.refine(batch.planes), batch.genuine)
    return {key: sums.solve(ridge) for key, sums in equations.items()}


def _try(
    planes: Floats, filters: Spectra, variants: Sequence[Variant], gains: Sequence[float]
) -> Iterator[Floats]:
    """The scores after one more layer, for each variant and gain, sharing the transforms."""
    spectra, size, mean = spectra_of(planes), (planes.shape[2], planes.shape[3]), planes.mean(1)
    refinements = {variant.refinement for variant in variants}
    outputs = {way: outputs_of(filters, spectra, size, way) for way in refinements}
    for refinement, nonlinearity in variants:
        added = activate(nonlinearity, outputs[refinement]).mean(1)
        for gain in gains:
            yield peak(mean + np.float32(gain) * added)
