import numpy as np
import pytest

from host_tools.evaluation.iesm import Subspace


def test_the_error_is_the_squared_distance_from_the_subspace():
    line = np.float32([[1, 0, 5], [3, 0, 5]])
    np.testing.assert_allclose(Subspace.of(line).errors(np.float32([[90, 3, 9]])), [25])


@pytest.mark.parametrize(("variance", "kept"), [(0.8, 1), (0.99, 2), (0.9999, 3)])
def test_only_enough_eigenfaces_are_kept(variance, kept):
    spread = np.diag(np.float32([30, 10, 1]))
    assert len(Subspace.of(np.r_[spread, -spread], variance).eigenfaces) == kept


@pytest.mark.parametrize("copies", [1, 3])
def test_one_picture_spans_only_itself(copies):
    face = np.arange(16, dtype=np.float32).reshape(1, 4, 4)
    subspace = Subspace.of(np.repeat(face, copies, 0))
    assert subspace.errors(np.r_[face, face + 2]).tolist() == [0, 64]
