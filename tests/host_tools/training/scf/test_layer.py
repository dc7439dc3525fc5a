import numpy as np
import pytest

from edge.filters.correlation import pce, spectra_of
from host_tools.training.scf.layer import Layer, activate
from host_tools.training.scf.variants import Nonlinearity, Refinement, Variant

KERNELS, *PLANES = np.random.default_rng(0).standard_normal((3, 4, 5, 6), np.float32)
PLANES = np.stack(PLANES)


def direct_outputs():
    shifted = [[np.roll(PLANES, (-y, -x), (2, 3)) for x in range(6)] for y in range(5)]
    return np.einsum("nij,yxbnij->bnyx", KERNELS, shifted)


def added(refinement):
    layer = Layer(spectra_of(KERNELS), Variant(refinement, Nonlinearity.RELU), 3)
    return layer.refine(PLANES) - PLANES


def test_combined_refinement_adds_one_plane_to_all():
    wanted = 3 * np.maximum(direct_outputs().sum(1, keepdims=True), 0)
    np.testing.assert_allclose(added(Refinement.COMBINED), wanted.repeat(4, 1), atol=1e-3)


def test_individual_refinement_adds_each_planes_own():
    wanted = 3 * np.maximum(4 * direct_outputs(), 0)
    np.testing.assert_allclose(added(Refinement.INDIVIDUAL), wanted, atol=1e-3)


@pytest.mark.parametrize("nonlinearity", Nonlinearity)
def test_ideal_outputs_pass_about_unchanged(nonlinearity):
    ideal = np.zeros((2, 1, 4, 4), np.float32)
    ideal[0, 0, 1, 2] = 1
    result = activate(nonlinearity, ideal)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, ideal, atol=0.25)


def test_the_pce_nonlinearity_peaks_at_the_planes_pce():
    peaks = activate(Nonlinearity.PCE, PLANES).max((2, 3))
    np.testing.assert_allclose(30 * peaks, pce(PLANES), rtol=1e-4)
