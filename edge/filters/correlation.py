"""Circular correlation through the FFT, and measures of how sharp its peak is.

Equations are those of Savvides, Vijaya Kumar and Khosla, "Face Verification using Correlation
Filters" (2002). Maps are (..., channels, height, width); their spectra keep the real FFT's half.
"""

import numpy as np
import scipy.fft

from edge.arrays import Floats, Spectra

_TINY = np.float32(1e-20)
# Figure 3: 20x20 round the peak, less the central 5x5.
_SIDELOBE = np.array(
    [(y, x) for y in range(-10, 10) for x in range(-10, 10) if max(abs(y), abs(x)) > 2]
).T


def spectra_of(maps: Floats) -> Spectra:
    return np.asarray(scipy.fft.rfft2(maps), np.complex64)


def planes_of(products: Spectra, size: tuple[int, int]) -> Floats:
    """Back from the frequency domain. ``size`` is the maps' height and width."""
    return np.asarray(scipy.fft.irfft2(products, size), np.float32)


def correlate(templates: Spectra, probe: Spectra, size: tuple[int, int]) -> Floats:
    """Planes (..., height, width), summed over channels. Zero shift is at [0, 0]."""
    return planes_of((templates.conj() * probe).sum(-3), size)


def column_weights(size: tuple[int, int]) -> Floats:
    """What each column of a half spectrum counts for in the inverse transform."""
    height, width = size
    columns = np.arange(width // 2 + 1)
    mirrored = (columns > 0) & (2 * columns < width)  # these stand for two columns each
    return np.asarray((1 + mirrored) / (height * width), np.float32)


def zero_shift(templates: Spectra, probe: Spectra, size: tuple[int, int]) -> Floats:
    """The value at [0, 0] of each of n templates' planes, by one matrix product."""
    weighted = probe * column_weights(size)
    rows = templates.reshape(len(templates), probe.size).view(np.float32)
    return np.asarray(rows @ weighted.ravel().view(np.float32))


def psr(planes: Floats) -> Floats:
    """Peak-to-sidelobe ratio (equation 2) of each of n planes; 0 for a flat one."""
    count, height, width = planes.shape
    flat = planes.reshape(count, height * width)
    y, x = np.divmod(flat.argmax(1)[:, None], width)
    around = (y + _SIDELOBE[0]) % height * width + (x + _SIDELOBE[1]) % width
    drop = flat.max(1, keepdims=True) - np.take_along_axis(flat, around, 1)
    return np.asarray(drop.mean(1) / (drop.std(1) + _TINY))


def pce(planes: Floats) -> Floats:
    """Peak-to-correlation energy of each plane: the squared peak over the mean square."""
    peak = np.maximum(planes.max((-2, -1)), 0)
    return np.asarray(peak**2 / (np.square(planes).mean((-2, -1)) + _TINY))
