"""The design of one layer's filter: a ridge regression at each frequency, over the N planes."""

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Spectra
from edge.filters.correlation import spectra_of


def ideal_outputs(planes: Floats, genuine: NDArray[np.bool_]) -> Floats:
    """A spike of 1 where a genuine pair's summed plane peaks; all 0 for an impostor."""
    summed = planes.sum(1)
    spikes = np.zeros((len(summed), summed[0].size), np.float32)
    spikes[np.arange(len(summed)), summed.reshape(spikes.shape).argmax(1)] = genuine
    return spikes.reshape(summed.shape)


class NormalEquations:
    """Sums over pairs, whose size does not depend on how many were added."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        count, height, width = shape
        self._filter_shape = (count, height, width // 2 + 1)
        frequencies = height * (width // 2 + 1)
        self._power = np.zeros((frequencies, count, count), np.complex128)
        self._cross = np.zeros((frequencies, count, 1), np.complex128)

    def add(self, planes: Floats, genuine: NDArray[np.bool_]) -> None:
        x = np.ascontiguousarray(spectra_of(planes).reshape(*planes.shape[:2], -1).T)
        wanted = spectra_of(ideal_outputs(planes, genuine)).reshape(len(planes), -1).T
        self._power += x @ x.conj().swapaxes(1, 2)
        self._cross += x @ wanted.conj()[..., None]

    def solve(self, ridge: float) -> Spectra:
        """h = (sum x x^+ + lambda I)^-1 sum x g*, with lambda ``ridge`` times the mean power."""
        mean_power = np.einsum("fnn->fn", self._power).real.mean()
        penalty = (ridge * mean_power + 1e-30) * np.eye(self._filter_shape[0])
        filters = np.linalg.solve(self._power + penalty, self._cross)
        return filters[..., 0].T.reshape(self._filter_shape).astype(np.complex64, order="C")
