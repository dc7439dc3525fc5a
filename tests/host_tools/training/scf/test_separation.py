import numpy as np
import pytest

from host_tools.training.scf.separation import Separation, best_depth


def test_the_fisher_ratio():
    found = Separation.of(np.float32([9, 11, 2, -2]), np.array([True, True, False, False]))
    assert found.fisher == pytest.approx(10**2 / (1 + 4))


@pytest.mark.parametrize(
    ("rates", "depth"),
    [
        pytest.param([(8.4, 64.7), (1.8, 94.6), (2.8, 82.9), (5.2, 42.1)], 1, id="hard impostors"),
        pytest.param([(8.3, 66.7), (3.8, 84.3), (4.6, 85.2)], 1, id="better in VR alone"),
        pytest.param([(2, 90), (1, 89.9)], 0, id="better in EER alone"),
        pytest.param([(2, 90), (2, 90)], 0, id="no change"),
        pytest.param([(2, 90), (3, 80), (2.5, 85)], 0, id="only part of a loss made up"),
        pytest.param([(2, 90), (3, 80), (1, 95)], 2, id="a gain after a loss"),
    ],
)
def test_the_depth_is_never_worse_than_a_shorter_one(rates, depth):
    assert best_depth([Separation(eer, vr, 0) for eer, vr in rates]) == depth
