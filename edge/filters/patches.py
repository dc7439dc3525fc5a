"""Layer 0 of a stack on pixels: a grid of patches, and one correlation plane for each.

A MACE filter for one picture is its spectrum over its power spectrum. Here template and probe are
each divided by the root of their own power instead, so that a comparison is the same either way
round, and the noise of a dark picture is not amplified on one side only.
"""

import cv2
import numpy as np
import scipy

from edge.arrays import Floats, Picture, Spectra
from edge.filters.correlation import channel_planes, column_weights, spectra_of

_OVERLAP = 1.5  # a patch's side over its cell's: the taper would otherwise waste the borders
_TAPER = 0.7  # the share of a side that fades
_NOISE = 0.03  # added to a patch's power at each frequency, as a share of its mean
_FLAT = 1e-3  # a patch with less contrast than this holds only rounding errors


def even_light(face: Picture | Floats) -> Floats:
    """The fine detail of a grey face from 0 to 255, at the same contrast in light and shade."""
    pixel = len(face) / 64

    def blur(values: Floats, sigma: float) -> Floats:
        return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma * pixel), np.float32)

    log = np.log(face.astype(np.float32) + np.float32(0.5))
    detail = log - blur(log, 1)
    contrast = np.sqrt(blur(detail * detail, 2))
    return np.asarray(detail / (contrast + 0.1 * contrast.mean() + 0.01), np.float32)


class PatchGrid:
    """``grid`` by ``grid`` overlapping patches of faces that are ``size`` pixels square."""

    def __init__(self, size: int, grid: int) -> None:
        side = min(size, round(_OVERLAP * size / grid))
        reach = max(size // 16, 1)
        padded: int = scipy.fft.next_fast_len(side + reach, real=True)
        self.size, self.grid = size, grid
        self.padded = (padded, padded)
        """A patch with its margin of zeros, so that no shift within a plane wraps round."""
        self.shape = (grid * grid, 2 * reach, 2 * reach)
        """The planes of one comparison. They reach a sixteenth of the face each way."""

        starts = np.linspace(0, size - side, grid).round().astype(int)
        self._cuts = [np.s_[y : y + side, x : x + side] for y in starts for x in starts]
        inward = 1 - np.abs(np.linspace(-1, 1, side + 2)[1:-1])
        fade = np.sin(np.pi / 2 * np.minimum(inward / _TAPER, 1)) ** 2
        self._window = np.outer(fade, fade).astype(np.float32)

        # Whitening makes peaks a pixel wide, so in a large face they miss each other at the least
        # change of pose. This is the blur that a face of 64 pixels has from its coarser pixels.
        variance = max((size / 64) ** 2 - 1, 0) / 12
        squared = np.fft.fftfreq(padded)[:, None] ** 2 + np.fft.rfftfreq(padded) ** 2
        self._soften = np.exp(-2 * np.pi**2 * variance * squared).astype(np.float32)
        self._weights = column_weights(self.padded)

    def spectra(self, face: Picture | Floats) -> Spectra:
        """Whitened patches (patches, padded, padded // 2 + 1) of unit length, or 0 where flat."""
        even = even_light(face)
        patches = np.stack([even[cut] for cut in self._cuts])
        patches = (patches - patches.mean((1, 2), keepdims=True)) * self._window
        patches[patches.std((1, 2)) < _FLAT] = 0
        margin = (0, self.padded[0] - len(self._window))
        spectra = spectra_of(np.pad(patches, ((0, 0), margin, margin)))
        power = np.abs(spectra) ** 2
        white = spectra / np.sqrt(power + _NOISE * self._energy(power) + 1e-20)
        return self.unit(white * self._soften)

    def unit(self, spectra: Spectra) -> Spectra:
        """Each patch scaled so that its plane against itself peaks at 1."""
        length = np.sqrt(self._energy(np.abs(spectra) ** 2))
        return np.asarray(spectra / np.maximum(length, 1e-20), np.complex64)

    def planes(self, templates: Spectra, probe: Spectra) -> Floats:
        """(..., *shape) for one template or several. Zero shift is at [0, 0]."""
        return channel_planes(templates, probe, self.padded, self.shape[-1] // 2)

    def _energy(self, power: Floats) -> Floats:
        """Each patch's sum of squares, which is also its mean power (Parseval)."""
        return np.asarray((power * self._weights).sum((-2, -1), keepdims=True))
