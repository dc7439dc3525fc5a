import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.filters.correlation import correlate, pce, psr, small_spectra, spectra_of, zero_shift

seeds = st.integers(0, 2**32 - 1)
shapes = st.tuples(st.integers(1, 4), st.integers(1, 9), st.integers(1, 9))


def noise(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


@given(seeds, shapes)
def test_the_fft_equals_direct_correlation(seed, shape):
    template, probe = noise(seed, 2, *shape)
    direct = [
        [(template * np.roll(probe, (-y, -x), (1, 2))).sum() for x in range(shape[2])]
        for y in range(shape[1])
    ]
    plane = correlate(spectra_of(template), spectra_of(probe), shape[1:])
    np.testing.assert_allclose(plane, direct, atol=1e-4)


@given(seeds, shapes)
def test_matrix_products_give_the_spectra_of_the_fft(seed, shape):
    maps = noise(seed, 2, *shape)
    np.testing.assert_allclose(small_spectra(maps), spectra_of(maps), atol=1e-4)


@given(seeds, shapes, st.integers(0, 5))
def test_zero_shift_is_the_origin_of_each_plane(seed, shape, count):
    spectra = spectra_of(noise(seed, count + 1, *shape))
    probe, templates = spectra[0], spectra[1:]
    planes = correlate(templates, probe, shape[1:])
    np.testing.assert_allclose(zero_shift(templates, probe, shape[1:]), planes[:, 0, 0], atol=1e-4)


@given(seeds, st.integers(0, 31), st.integers(0, 39))
def test_psr_is_equation_2_wherever_the_peak_is(seed, y, x):
    plane = noise(seed, 32, 40)
    plane[10, 10] = 30
    sidelobe = np.ones((20, 20), bool)
    sidelobe[8:13, 8:13] = False
    values = plane[:20, :20][sidelobe]
    moved = np.roll(plane, (y, x), (0, 1))
    assert psr(moved[None])[0] == pytest.approx((30 - values.mean()) / values.std(), rel=1e-4)


@given(seeds, st.floats(1e-3, 1e3))
def test_sharpness_does_not_depend_on_gain(seed, gain):
    planes = noise(seed, 3, 24, 24)
    np.testing.assert_allclose(psr(planes * gain), psr(planes), rtol=1e-4)
    np.testing.assert_allclose(pce(planes * gain), pce(planes), rtol=1e-4)


@given(seeds)
def test_no_plane_has_a_higher_pce_than_a_spike(seed):
    spike = np.zeros((6, 7), np.float32)
    spike[2, 3] = 5
    assert pce(spike) == pytest.approx(42)
    assert pce(spike + 0.1 * noise(seed, 6, 7)) < 42


def test_a_trough_is_no_peak():
    assert pce(-np.eye(8, dtype=np.float32) - 1) == 0


@pytest.mark.parametrize("level", [0, 1, 0.1, 0.7, -3.3])
def test_a_flat_plane_has_no_psr(level):
    assert psr(np.full((1, 32, 32), level, np.float32))[0] == 0


def test_an_empty_plane_has_no_pce():
    assert pce(np.zeros((8, 8), np.float32)) == 0
