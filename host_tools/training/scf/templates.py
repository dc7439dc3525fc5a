"""Layer 0 for a person with several pictures: one filter for each patch."""

import numpy as np

from edge.arrays import Spectra
from edge.errors import MacegateError
from edge.filters.correlation import planes_of
from edge.filters.patches import PatchGrid
from host_tools.training.mace import design


def design_patches(grid: PatchGrid, spectra: Spectra, noise: float = 1.0) -> Spectra:
    """A template from the ``grid.spectra`` of n faces, and of the same shape as one of them.

    The patches are white already, so by default the design does not whiten them again, and the
    template of one face is that face's own spectra. A flat patch takes no part.
    """
    template = np.zeros(spectra.shape[1:], np.complex64)
    for index, patches in enumerate(planes_of(spectra, grid.padded).swapaxes(0, 1)):
        if len(detailed := patches[patches.any((1, 2))]):
            template[index] = design(detailed[:, None], noise)[0]
    if not template.any():
        raise MacegateError("A template needs a picture with detail, and has none; enrol one.")
    return grid.unit(template)
