import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import MacegateError
from edge.filters.correlation import correlate, planes_of, psr, spectra_of
from host_tools.training.mace import design

seeds = st.integers(0, 2**32 - 1)
shapes = st.tuples(st.integers(1, 5), st.integers(1, 4), st.integers(4, 9), st.integers(4, 9))
noises = st.sampled_from([0, 1e-3, 0.3, 1])


def pictures(seed, *shape):
    return np.random.default_rng(seed).uniform(0, 255, shape).astype(np.float32)


def planes(template, maps):
    return correlate(template, spectra_of(maps), maps.shape[-2:])


def spatial(template, maps):
    return planes_of(template, maps.shape[-2:]).astype(np.float64)


def energy_matrix(maps):
    """A, such that the mean correlation energy of a filter h in the picture domain is h A h."""
    height, width = maps.shape[-2:]
    shifted = [np.roll(maps, (y, x), (2, 3)) for y in range(height) for x in range(width)]
    rows = np.reshape(shifted, (-1, maps[0].size)).astype(np.float64)
    return rows.T @ rows / len(maps)


@given(seeds, shapes, noises)
def test_every_training_picture_peaks_at_one(seed, shape, noise):
    maps = pictures(seed, *shape)
    np.testing.assert_allclose(planes(design(maps, noise), maps)[:, 0, 0], 1, atol=1e-3)


@given(seeds, shapes, st.floats(1e-2, 10))
def test_no_filter_with_the_same_peaks_has_less_energy(seed, shape, step):
    maps = pictures(seed, *shape)
    best, energy = spatial(design(maps), maps).ravel(), energy_matrix(maps)
    rows = maps.reshape(len(maps), -1).astype(np.float64)
    changes = np.random.default_rng(seed + 1).standard_normal((20, best.size))
    changes -= changes @ np.linalg.pinv(rows) @ rows
    rivals = best + step * best.std() * changes
    np.testing.assert_allclose(rivals @ rows.T, 1, atol=1e-3)
    assert (np.einsum("ri,ij,rj->r", rivals, energy, rivals) > best @ energy @ best).all()


@given(seeds, shapes, st.floats(1e-3, 1))
def test_the_design_equals_the_constrained_optimum_in_the_picture_domain(seed, shape, noise):
    maps = pictures(seed, *shape)
    energy, rows = energy_matrix(maps), maps.reshape(len(maps), -1).astype(np.float64)
    cost = (1 - noise) * energy + noise * energy.diagonal().mean() * np.eye(len(energy))
    whitened = np.linalg.solve(cost, rows.T)
    best = whitened @ np.linalg.solve(rows @ whitened, np.ones(len(maps)))
    found = spatial(design(maps, noise), maps).ravel()
    np.testing.assert_allclose(found, best, atol=1e-3 * np.abs(best).max())


@given(seeds, st.integers(1, 3), st.integers(0, 31), st.integers(0, 31))
def test_a_shifted_probe_moves_the_peak_and_keeps_the_psr(seed, channels, y, x):
    maps = pictures(seed, 5, channels, 32, 32)
    probe = maps[0] + 0.3 * maps[4]
    both = planes(design(maps[:4]), np.stack([probe, np.roll(probe, (y, x), (1, 2))]))
    assert [np.unravel_index(plane.argmax(), (32, 32)) for plane in both] == [(0, 0), (y, x)]
    assert psr(both)[1] == pytest.approx(psr(both)[0], rel=1e-3)


@given(seeds, st.integers(1, 6), noises)
def test_embeddings_give_the_sdf_filter(seed, count, noise):
    maps = pictures(seed, count, 24, 1, 1) - 128
    rows = maps[:, :, 0, 0].astype(np.float64)
    sdf = rows.T @ np.linalg.solve(rows @ rows.T, np.ones(count))
    np.testing.assert_allclose(design(maps, noise).ravel(), sdf, atol=1e-4 * np.abs(sdf).max())


@given(seeds, st.integers(1, 3))
def test_one_picture_gives_a_perfect_spike(seed, channels):
    maps = pictures(seed, 1, channels, 8, 8)
    np.testing.assert_allclose(planes(design(maps), maps).ravel(), np.eye(64)[0], atol=1e-3)


@given(seeds, st.integers(1, 3), noises)
def test_identical_pictures_count_as_one(seed, channels, noise):
    maps = pictures(seed, 1, channels, 8, 8)
    once, thrice = design(maps, noise), design(np.repeat(maps, 3, 0), noise)
    np.testing.assert_allclose(thrice, once, atol=1e-3 * np.abs(once).max())


def test_a_picture_with_empty_frequencies_gives_a_sound_filter():
    stripes = np.tile(np.float32([0, 255]), (1, 1, 8, 4))
    assert planes(design(stripes), stripes)[0, 0, 0] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("level", [0, 128])
def test_a_flat_picture_is_refused(level):
    maps = pictures(0, 3, 1, 8, 8)
    maps[1] = level
    with pytest.raises(MacegateError, match="flat"):
        design(maps)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_no_number_is_refused(bad):
    maps = pictures(0, 3, 1, 8, 8)
    maps[1, 0, 2, 2] = bad
    with pytest.raises(MacegateError, match="not a number"):
        design(maps)


def test_no_pictures_are_refused():
    with pytest.raises(MacegateError, match="at least one"):
        design(pictures(0, 0, 1, 8, 8))


def test_contradictory_peaks_are_refused():
    maps = pictures(0, 1, 1, 8, 8)
    with pytest.raises(MacegateError, match="brightness"):
        design(np.concatenate([maps, 2 * maps]))
