import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_tools.evaluation.metrics import ErrorCurve

tied_scores = st.lists(st.integers(0, 6), min_size=1, max_size=30)


@given(tied_scores, tied_scores)
def test_the_curve_counts_errors_at_every_threshold(genuine, impostor):
    curve = ErrorCurve.of(genuine, impostor)
    thresholds = np.array([*sorted({*genuine, *impostor}), np.inf])[:, None]
    np.testing.assert_allclose(curve.far, 100 * (impostor >= thresholds).mean(1), atol=1e-9)
    np.testing.assert_allclose(curve.frr, 100 * (genuine < thresholds).mean(1), atol=1e-9)


@given(tied_scores, tied_scores)
def test_the_eer_lies_between_the_two_rates(genuine, impostor):
    curve = ErrorCurve.of(genuine, impostor)
    both = np.stack([curve.far, curve.frr])
    assert both.min(0).max() - 1e-9 <= curve.eer <= both.max(0).min() + 1e-9


@given(tied_scores, tied_scores)
def test_swapping_the_classes_and_the_sign_keeps_the_eer(genuine, impostor):
    mirrored = ErrorCurve.of(np.negative(impostor), np.negative(genuine))
    assert mirrored.eer == pytest.approx(ErrorCurve.of(genuine, impostor).eer, abs=1e-9)


@given(tied_scores)
def test_scores_that_tell_nothing_are_a_coin_toss(scores):
    assert ErrorCurve.of(scores, scores).eer == pytest.approx(50)


def test_separate_classes_make_no_errors():
    curve = ErrorCurve.of([3, 4], [1, 2])
    assert (curve.eer, curve.far_at(0), curve.frr_at(0), curve.vr) == (0, 0, 0, 100)


def test_a_tie_is_not_split_in_our_favour():
    curve = ErrorCurve.of([2, 3], [0, 1, 1, 2])
    assert (curve.far_at(0), curve.frr_at(0)) == (25, 50)


def test_vr_allows_one_impostor_in_a_thousand():
    assert ErrorCurve.of([997.5, 998.5, 999.5, 2000], np.arange(1000)).vr == 75


def test_a_face_that_was_not_found_is_a_false_reject():
    assert ErrorCurve.of([-np.inf, 5, 6, 7], [-np.inf, 1]).frr_at(0) == 25
