"""Circular correlation through the FFT, and measures of how sharp its peak is.

Equations are those of Savvides, Vijaya Kumar and Khosla, "Face Verification using Correlation
Filters" (2002). Maps are (..., channels, height, width); their spectra keep the real FFT's half.
"""

import math
from functools import cache

import numpy as np
import scipy
from numpy.typing import NDArray

from edge.arrays import Floats, Spectra

_TINY = 1e-20
# Figure 3: 20x20 round the peak, less the central 5x5.
_SIDELOBE = np.array(
    [(y, x) for y in range(-10, 10) for x in range(-10, 10) if max(abs(y), abs(x)) > 2]
).T
_AVERAGE = np.full(_SIDELOBE.shape[1], 1 / _SIDELOBE.shape[1], np.float32)


def spectra_of(maps: Floats) -> Spectra:
    return np.asarray(scipy.fft.rfft2(maps), np.complex64)


def small_spectra(maps: Floats) -> Spectra:
    """``spectra_of`` by two matrix products: quicker for a network's maps, and a door that runs
    one never loads scipy's FFT, which takes 25 MB."""
    down, across = _forward_waves(*maps.shape[-2:])
    return down @ (maps @ across).view(np.complex64)


@cache
def _forward_waves(height: int, width: int) -> tuple[Spectra, Floats]:
    across = np.fft.rfft(np.eye(width)).astype(np.complex64, order="C")
    return np.fft.fft(np.eye(height)).astype(np.complex64), across.view(np.float32)


def planes_of(products: Spectra, size: tuple[int, int]) -> Floats:
    """Back from the frequency domain. ``size`` is the maps' height and width."""
    return np.asarray(scipy.fft.irfft2(products, size), np.float32)


def correlate(templates: Spectra, probe: Spectra, size: tuple[int, int]) -> Floats:
    """Planes (..., height, width), summed over channels. Zero shift is at [0, 0]."""
    products = templates.conj() * probe
    return planes_of(products.sum(-3) if products.shape[-3] > 1 else products[..., 0, :, :], size)


@cache
def column_weights(size: tuple[int, int]) -> Floats:
    """What each column of a half spectrum counts for in the inverse transform."""
    height, width = size
    columns = np.arange(width // 2 + 1)
    mirrored = (columns > 0) & (2 * columns < width)  # these stand for two columns each
    return np.asarray((1 + mirrored) / (height * width), np.float32)


@cache
def _waves(size: tuple[int, int], reach: int) -> tuple[Spectra, Spectra]:
    """The rows of the inverse transform, down and across, for the shifts within ``reach``."""
    waves = []
    for length in size:
        shifts = np.r_[:reach, -reach:0] if length > 2 * reach else np.arange(length)
        waves.append(np.exp(2j * np.pi * np.outer(shifts, np.arange(length)) / length))
    across = waves[1][:, : size[1] // 2 + 1] * column_weights(size)
    return waves[0].astype(np.complex64), across.T.astype(np.complex64, order="C")


def channel_planes(templates: Spectra, probe: Spectra, size: tuple[int, int], reach: int) -> Floats:
    """Each channel's own plane, as far as ``reach`` each way from zero shift, which is at [0, 0].

    Two matrix products give those few shifts for far less work than the whole inverse transform.
    """
    down, across = _waves(size, reach)
    products = templates.conj() * probe
    rows = products.reshape(-1, products.shape[-1]) @ across
    return np.ascontiguousarray((down @ rows.reshape(*products.shape[:-1], across.shape[1])).real)


def zero_shift(templates: Spectra, probe: Spectra, size: tuple[int, int]) -> Floats:
    """The value at [0, 0] of each of n templates' planes, by one matrix product.

    Several probes give a column each.
    """
    length = math.prod(probe.shape[-3:])
    weighted = (probe * column_weights(size)).reshape(*probe.shape[:-3], length)
    rows = templates.reshape(len(templates), length).view(np.float32)
    return np.asarray(rows @ weighted.view(np.float32).T)


@cache
def _sidelobes(height: int, width: int) -> NDArray[np.int64]:
    """For each place in a flat plane: that place, and then those of its sidelobe."""
    y, x = np.indices((height, width)).reshape(2, -1, 1)
    down, across = np.insert(_SIDELOBE, 0, 0, axis=1)
    return np.asarray((y + down) % height * width + (x + across) % width)


def psr(planes: Floats) -> Floats:
    """Peak-to-sidelobe ratio (equation 2) of each of n planes; 0 for a flat one."""
    count, height, width = planes.shape
    flat = planes.reshape(count, height * width)
    places = _sidelobes(height, width).take(flat.argmax(1), 0)
    if count > 1:
        places += np.arange(0, flat.size, height * width)[:, None]
    around = flat.take(places)
    drops = around[:, :1] - around[:, 1:]
    mean = drops.dot(_AVERAGE)
    drops -= mean[:, None]
    return np.asarray(mean / (np.sqrt(np.square(drops).dot(_AVERAGE)) + _TINY))


def pce(planes: Floats) -> Floats:
    """Peak-to-correlation energy of each plane: the squared peak over the mean square."""
    peak = np.maximum(planes.max((-2, -1)), 0)
    return np.asarray(peak**2 / (np.square(planes).mean((-2, -1)) + _TINY))
