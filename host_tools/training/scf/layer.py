"""One layer: a multi-channel correlation filter whose output refines the planes it was given."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Spectra
from edge.filters.correlation import correlate, planes_of, spectra_of
from host_tools.training.scf.variants import Nonlinearity, Refinement, Variant

SIGMOID_SLOPE = 8.0
PCE_FLOOR = 1e-6


def activate(nonlinearity: Nonlinearity, outputs: Floats) -> Floats:
    """Each is scaled to leave the ideal outputs, 0 and a spike of 1, about as they are."""
    match nonlinearity:
        case Nonlinearity.RELU:
            return np.maximum(outputs, 0)
        case Nonlinearity.PCE:
            energy = np.einsum("...yx,...yx->...", outputs, outputs)[..., None, None]
            return np.asarray(np.square(np.maximum(outputs, 0)) / (energy + PCE_FLOOR))
        case Nonlinearity.TANH:
            return np.tanh(outputs)
        case Nonlinearity.SIGMOID:
            # 1 / (1 + exp(-slope (x - 1/2))), in a form that cannot overflow.
            return np.asarray(0.5 + 0.5 * np.tanh(SIGMOID_SLOPE / 2 * (outputs - 0.5)))


def outputs_of(
    filters: Spectra, spectra: Spectra, size: tuple[int, int], refinement: Refinement
) -> Floats:
    """What the nonlinearity is applied to: the sum of the outputs (batch, 1, ...), or each of N.

    The filter is trained for its sum, so single outputs are scaled by N to the same level.
    """
    if refinement is Refinement.COMBINED:
        return correlate(filters, spectra, size)[:, None]
    return planes_of(len(filters) * filters.conj() * spectra, size)


@dataclass(frozen=True, eq=False)
class Layer:
    filters: Spectra
    """(N, height, width // 2 + 1)"""
    variant: Variant
    gain: float
    """Scales the refinement to the units of the planes."""

    def refine(self, planes: Floats) -> Floats:
        size = (planes.shape[2], planes.shape[3])
        outputs = outputs_of(self.filters, spectra_of(planes), size, self.variant.refinement)
        return planes + np.float32(self.gain) * activate(self.variant.nonlinearity, outputs)
