"""A trained stack in numpy: the reference that its ONNX export must agree with."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from edge.arrays import Floats
from host_tools.training.scf.layer import Layer


@cache
def half_steps(length: int) -> Floats:
    """(2 * length, length): the band-limited interpolation of a circular row at half steps."""
    offsets = np.arange(2 * length)[:, None] / 2 - np.arange(length)
    waves = np.cos(2 * np.pi * offsets[..., None] * np.fft.fftfreq(length))
    return np.asarray(waves.mean(-1), np.float32)


def peak(planes: Floats) -> Floats:
    """The height of each plane (..., height, width), looking between its samples too.

    A sharp peak is one sample wide, and loses a third of its height half a sample off the grid.
    """
    height, width = planes.shape[-2:]
    return np.asarray((half_steps(height) @ planes @ half_steps(width).T).max((-2, -1)))


@dataclass(frozen=True, eq=False)
class Stack:
    """With no layers, it scores by the plain mean of the planes."""

    shape: tuple[int, int, int]
    """N, height and width of the planes of one comparison."""
    layers: tuple[Layer, ...] = ()

    def cut(self, depth: int) -> "Stack":
        return Stack(self.shape, self.layers[:depth])

    def topped(self, layer: Layer) -> "Stack":
        return Stack(self.shape, (*self.layers, layer))

    def refine(self, planes: Floats) -> Floats:
        for layer in self.layers:
            planes = layer.refine(planes)
        return planes

    def trace(self, planes: Floats) -> Floats:
        """(batch, layers + 1, height, width): the mean plane as given, then after each layer."""
        means = [planes.mean(1)]
        for layer in self.layers:
            planes = layer.refine(planes)
            means.append(planes.mean(1))
        return np.stack(means, 1)

    def scores(self, planes: Floats) -> Floats:
        return peak(self.refine(planes).mean(1))
