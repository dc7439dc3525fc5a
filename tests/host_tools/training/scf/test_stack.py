import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import fourier_shift

from host_tools.training.scf.stack import peak


@given(st.integers(0, 2**32 - 1), st.integers(1, 9), st.integers(1, 9))
def test_the_peak_is_at_least_the_highest_sample(seed, height, width):
    planes = np.random.default_rng(seed).standard_normal((3, height, width), np.float32)
    assert (peak(planes) >= planes.max((1, 2)) - 1e-5).all()


def test_a_peak_between_samples_keeps_its_height():
    plane = np.fft.ifft2(fourier_shift(np.ones((7, 9)), (2.5, -0.5))).real
    assert plane.max() < 0.5
    assert peak(plane) == pytest.approx(1, abs=1e-5)
