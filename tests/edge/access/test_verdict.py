import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.reasons import Reason
from edge.access.verdict import Thresholds, match
from edge.errors import MacegateError


def judged(*scores):
    return match(np.array(scores, np.float32), threshold=10, lead=2)


@pytest.mark.parametrize(
    ("scores", "reason", "person"),
    [
        ((), Reason.NOBODY_ENROLLED, None),
        ((9.9,), Reason.NO_MATCH, None),
        ((10,), Reason.MATCH, 0),
        ((3, 14, 9), Reason.MATCH, 1),
        ((10.5, 9), Reason.AMBIGUOUS, None),
        ((30, 26), Reason.AMBIGUOUS, None),
        ((30, 12), Reason.MATCH, 0),
        ((np.nan, 30), Reason.BAD_SCORE, None),
        ((np.inf, 0), Reason.BAD_SCORE, None),
    ],
)
def test_only_a_clear_winner_is_accepted(scores, reason, person):
    verdict = judged(*scores)
    assert (verdict.reason, verdict.person) == (reason, person)
    assert verdict.decision == ("reject" if person is None else "accept")


@given(st.lists(st.floats(width=32), max_size=6))
def test_whatever_the_scores_an_accept_is_above_the_threshold_and_ahead(scores):
    verdict = judged(*scores)
    assert verdict.score is None or np.isfinite(verdict.score)
    if verdict.person is not None:
        best = scores.pop(verdict.person)
        assert best >= 10
        assert all(other < best - 1.99 for other in scores)


def test_a_threshold_that_is_not_a_number_accepts_nobody():
    assert match(np.array([99.0]), np.nan, 2).person is None


@pytest.mark.parametrize("still", [{}, {"still": np.nan}, {"still": -np.inf}, {"still": None}])
def test_a_missing_or_non_finite_threshold_is_refused(still):
    others = {"visit": 1, "turned": 1, "lead": 1, "continuity": 0}
    with pytest.raises(MacegateError, match="still"):
        Thresholds.parse(others | still, "The bundle")
