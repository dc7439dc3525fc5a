"""The design of a MACE filter, for any number of channels."""

import numpy as np

from edge.arrays import Floats, Spectra
from edge.errors import MacegateError
from edge.filters.correlation import spectra_of


def design(maps: Floats, noise: float = 0.0) -> Spectra:
    """The filter that peaks at 1 for each of n maps (n, channels, height, width), as a spectrum.

    This is equation 1 of Savvides, Vijaya Kumar and Khosla (2002), h = T^-1 X (X^+ T^-1 X)^-1 c.
    T = (1 - noise) D + noise mean(D) I, where D holds the channels' mean cross-power at each
    frequency. At ``noise`` 0 this is the paper's MACE, and at 1, or for 1x1 maps, the SDF filter.
    """
    _check(maps)
    count, channels, height, width = maps.shape
    x = np.fft.fft2(maps.astype(np.float64)).reshape(count, channels, -1).T
    # With X = U S V at one frequency, D = U S^2 U^+ / n, so T^-1 X only rescales S.
    u, s, v = np.linalg.svd(x, full_matrices=False)
    mean_power = np.mean(np.abs(x) ** 2)
    power = (1 - noise) * s**2 / count + max(noise, 1e-14) * mean_power
    whitened = (u * (s / power)[:, None, :]) @ v
    peaks = np.tensordot(x.conj(), whitened, ((0, 1), (0, 1))).real / (height * width)
    # Least squares, because identical pictures state one constraint twice.
    weights = np.linalg.lstsq(peaks, np.ones(count), rcond=1e-9)[0]
    if not np.allclose(peaks @ weights, 1, atol=0.05):
        raise MacegateError(
            "No filter fits these pictures, as some differ only in brightness; keep one of those."
        )
    spatial = np.fft.ifft2((whitened @ weights).T.reshape(channels, height, width)).real
    return spectra_of(spatial.astype(np.float32))


def _check(maps: Floats) -> None:
    if not len(maps):
        raise MacegateError("A filter needs at least one picture; enrol one.")
    if not np.isfinite(maps).all():
        raise MacegateError("A picture gave a value that is not a number; check the face network.")
    if not np.ptp(maps, axis=(1, 2, 3)).all():
        raise MacegateError("A filter needs pictures with detail, and one is flat; leave it out.")
