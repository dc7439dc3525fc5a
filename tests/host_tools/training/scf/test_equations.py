import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.filters.correlation import planes_of
from host_tools.training.scf.equations import NormalEquations, ideal_outputs

shapes = st.tuples(st.integers(1, 3), st.integers(2, 5), st.integers(2, 5))


@given(st.integers(0, 2**32 - 1), shapes, st.integers(1, 12))
def test_batches_of_any_size_give_the_ridge_regression_over_all_shifts(seed, shape, batch):
    planes = np.random.default_rng(seed).standard_normal((12, *shape), np.float32)
    genuine = np.arange(12) % 3 == 0
    equations = NormalEquations(shape)
    for start in range(0, 12, batch):
        equations.add(planes[start : start + batch], genuine[start : start + batch])

    shifted = [np.roll(planes, (-y, -x), (2, 3)) for y, x in np.ndindex(shape[1:])]
    rows = np.stack(shifted, 1).reshape(-1, planes[0].size).astype(np.float64)
    penalty = 0.1 * 12 * np.mean(np.abs(np.fft.rfft2(planes)) ** 2) * np.eye(rows.shape[1])
    direct = np.linalg.solve(
        rows.T @ rows + penalty, rows.T @ ideal_outputs(planes, genuine).ravel()
    )
    found = planes_of(equations.solve(0.1), shape[1:])
    np.testing.assert_allclose(found.ravel(), direct, atol=1e-5)


def test_only_genuine_pairs_aim_at_a_spike():
    planes = np.zeros((2, 2, 4, 4), np.float32)
    planes[:, 0, 0, 0], planes[:, :, 1, 3] = 3, 2
    assert np.argwhere(ideal_outputs(planes, np.array([False, True]))).tolist() == [[1, 1, 3]]


def test_empty_planes_give_an_empty_filter():
    equations = NormalEquations((2, 4, 4))
    equations.add(np.zeros((2, 2, 4, 4), np.float32), np.array([False, True]))
    assert not equations.solve(0.1).any()
