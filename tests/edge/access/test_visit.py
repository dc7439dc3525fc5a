import numpy as np

from edge.access.reasons import Reason
from edge.access.verdict import LivenessResult, Thresholds
from edge.access.visit import TRIES, Visit

LIMITS = Thresholds(still=9, visit=10, turned=5, lead=2, continuity=0.3)


def visit_of(*frames, needs_turn=False):
    visit = Visit(0, needs_turn=needs_turn)
    for scores in frames:
        visit.add(np.array(scores, np.float32, ndmin=1), LIMITS)
    return visit


def test_more_frames_make_up_for_a_poor_first_one():
    assert not visit_of(6, 12).accepted
    assert visit_of(6, 12, 13).accepted


def test_one_lucky_frame_among_poor_ones_is_not_enough():
    assert visit_of(2, 3, 2, 15, 3).verdict().reason is Reason.NO_MATCH


def test_a_long_visit_gives_a_stranger_no_more_than_the_tries_allowed_for():
    scores = np.random.default_rng(0).exponential(LIMITS.visit / np.log(20), (1500, 40))
    accepted = np.mean([visit_of(*frames).accepted for frames in scores])
    assert (scores >= LIMITS.visit).any(1).mean() > 0.8
    assert 1 / 20 * 0.8 < accepted < TRIES / 20


def test_a_match_waits_for_the_turn():
    visit = visit_of(20, needs_turn=True)
    assert not visit.accepted
    assert (visit.verdict().reason, visit.verdict().person) == (Reason.NOT_LIVE, None)
    visit.turned = True
    assert (visit.verdict().person, visit.verdict().liveness) == (0, LivenessResult.PASSED)


def test_a_turn_made_before_the_match_by_another_face_does_not_count():
    visit = visit_of(1, needs_turn=True)
    visit.turned = True
    assert not visit.add(np.array([30.0]), LIMITS)
    assert (visit.matched, visit.accepted) == (0, False)


def test_the_turn_starts_again_at_a_frame_that_is_not_the_person():
    visit = visit_of(20, needs_turn=True)
    assert [visit.add(np.array([s]), LIMITS) for s in (6.0, 4.0, 6.0)] == [True, False, True]


def test_a_print_does_not_borrow_the_turn_of_a_member_who_looks_like_it():
    visit = visit_of([20, 6], needs_turn=True)
    assert [visit.add(np.array(s), LIMITS) for s in ([6.0, 7.0], [8.0, 20.0])] == [True, False]


def test_a_skipped_frame_gives_the_reason_only_if_none_was_judged():
    unjudged, judged = visit_of(), visit_of(3)
    for visit in (unjudged, judged):
        visit.skip(Reason.TOO_DARK)
    assert unjudged.verdict().reason is Reason.TOO_DARK
    assert judged.verdict().reason is Reason.NO_MATCH


def test_a_visit_lasts_five_seconds_or_one_without_the_face():
    visit = visit_of()
    assert [visit.is_over(0.9), visit.is_over(1)] == [False, True]
    visit.last_seen = 4.9
    assert [visit.is_over(4.9), visit.is_over(5)] == [False, True]
