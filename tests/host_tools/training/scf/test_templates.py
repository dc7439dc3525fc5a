import numpy as np
import pytest

from edge.errors import MacegateError
from edge.filters.patches import PatchGrid
from host_tools.training.scf.templates import design_patches

GRID = PatchGrid(64, 4)
FACES = np.random.default_rng(0).integers(0, 256, (4, 64, 64), np.uint8)


def spectra(faces):
    return np.stack([GRID.spectra(face) for face in faces])


def test_one_face_is_its_own_template():
    own = spectra(FACES[:1])
    np.testing.assert_allclose(design_patches(GRID, own), own[0], atol=1e-4)


@pytest.mark.parametrize("noise", [0.1, 1])
def test_each_face_peaks_equally_and_a_stranger_does_not(noise):
    every = spectra(FACES)
    peaks = GRID.planes(design_patches(GRID, every[:3], noise), every)[:, :, 0, 0]
    np.testing.assert_allclose(peaks[:3], peaks[[0, 0, 0]], atol=1e-4)
    assert peaks[0].mean() > 5 * abs(peaks[3].mean())


def test_a_patch_that_is_flat_in_one_face_comes_from_the_others():
    faces = FACES[:2].copy()
    faces[0, :40, :40] = 0
    both = spectra(faces)
    np.testing.assert_allclose(design_patches(GRID, both)[0], both[1, 0], atol=1e-4)


def test_flat_faces_are_refused():
    with pytest.raises(MacegateError, match="detail"):
        design_patches(GRID, spectra(np.zeros_like(FACES)))
