import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.filters.correlation import correlate
from edge.filters.patches import PatchGrid, even_light

grids = st.builds(PatchGrid, st.sampled_from([32, 50, 64, 96]), st.integers(1, 6))
seeds = st.integers(0, 2**32 - 1)


def faces(seed, size):
    return np.random.default_rng(seed).integers(0, 256, (2, size, size), np.uint8)


@given(grids, seeds)
def test_planes_are_the_small_shifts_of_the_whole_correlation(grid, seed):
    template, probe = map(grid.spectra, faces(seed, grid.size))
    whole = correlate(template[:, None], probe[:, None], grid.padded)
    reach = grid.shape[1] // 2
    shifts = np.r_[:reach, -reach:0]
    planes = grid.planes(template, probe)
    assert (planes.shape, planes.dtype) == (grid.shape, np.float32)
    np.testing.assert_allclose(planes, whole[:, shifts[:, None], shifts], atol=1e-5)


@given(grids, seeds)
def test_every_patch_peaks_at_one_against_itself(grid, seed):
    spectra = grid.spectra(faces(seed, grid.size)[0])
    np.testing.assert_allclose(grid.planes(spectra, spectra)[:, 0, 0], 1, atol=1e-4)


@given(seeds, st.integers(-4, 3), st.integers(-4, 3))
def test_a_shifted_probe_moves_the_peak(seed, y, x):
    grid, face = PatchGrid(64, 6), faces(seed, 64)[0]
    summed = grid.planes(grid.spectra(face), grid.spectra(np.roll(face, (y, x), (0, 1)))).sum(0)
    assert np.unravel_index(summed.argmax(), summed.shape) == (y % 8, x % 8)


def test_several_templates_go_at_once():
    grid = PatchGrid(64, 3)
    both = np.stack([grid.spectra(face) for face in faces(0, 64)])
    singly = [grid.planes(template, both[0]) for template in both]
    np.testing.assert_allclose(grid.planes(both, both[0]), singly, atol=1e-6)
    assert grid.planes(both[:0], both[0]).shape == (0, *grid.shape)


def test_side_light_is_evened_out():
    face = faces(0, 64)[0] / 2 + 100
    lit = face * np.geomspace(0.05, 1, 64)
    assert np.corrcoef(even_light(face).ravel(), even_light(lit).ravel())[0, 1] > 0.99


@pytest.mark.parametrize("level", [0, 77, 255])
def test_a_flat_face_matches_nothing(level):
    grid = PatchGrid(64, 4)
    flat = grid.spectra(np.full((64, 64), level, np.uint8))
    assert not grid.planes(flat, flat).any()
