from edge.access.backoff import Backoff
from edge.access.reasons import Reason


def test_the_fifth_reject_in_a_minute_starts_a_short_wait():
    backoff = Backoff(5)
    assert [backoff.record(Reason.NO_MATCH, t) for t in range(0, 50, 10)] == [False] * 4 + [True]
    assert [backoff.holds(44.9), backoff.holds(45)] == [True, False]
    assert not backoff.record(Reason.NO_MATCH, 46)


def test_slower_rejects_do_not():
    backoff = Backoff(5)
    assert not any(backoff.record(Reason.NO_MATCH, t) for t in range(0, 500, 16))


def test_a_face_that_was_never_judged_is_no_try():
    backoff = Backoff(5)
    assert not any(backoff.record(r, 0) for r in [Reason.TOO_DARK, Reason.BACKOFF] * 9)
