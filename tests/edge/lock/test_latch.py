from datetime import UTC, datetime

import pytest

from edge import crypto
from edge.errors import MacegateError
from edge.link.messages import Status
from edge.lock.latch import Latch
from tests.messages import PRIVATE, PUBLIC, decision


@pytest.fixture
def latch():
    return Latch("front", PUBLIC, pulse_seconds=3)


def test_a_fresh_accept_unlocks_for_one_pulse(latch):
    assert not latch.unlocked(100)
    assert latch.hear(decision(nonce=latch.challenge(100)).sign(PRIVATE), 101.5)
    assert [latch.unlocked(now) for now in (101.5, 104.4, 104.5)] == [True, True, False]


def test_a_new_nonce_is_due_each_second(latch):
    first, early, second = (latch.challenge(now) for now in (100, 100.9, 101))
    assert early is None
    assert len({first, second, None}) == 3


def test_the_nonce_before_the_latest_still_counts(latch):
    nonce = latch.challenge(100)
    latch.challenge(101)
    assert latch.hear(decision(nonce=nonce).sign(PRIVATE), 101.99)


def test_each_accept_counts_once_though_two_share_a_nonce(latch):
    nonce = latch.challenge(100)
    first, second = (decision(nonce=nonce).sign(PRIVATE) for _ in range(2))
    assert latch.hear(first, 100.1)
    assert latch.hear(second, 100.2)
    latch.challenge(101)
    with pytest.raises(MacegateError, match="has been used"):
        latch.hear(first, 101.5)
    assert not latch.unlocked(103.2)


def test_the_calendar_plays_no_part(latch):
    long_ago = datetime(1970, 1, 1, tzinfo=UTC)
    accept = decision(nonce=latch.challenge(100), time=long_ago, expires_at=long_ago)
    assert latch.hear(accept.sign(PRIVATE), 100)


def test_a_reject_is_passed_over(latch):
    reject = decision(nonce=latch.challenge(100), decision="reject", reason="no_match")
    assert latch.hear(reject.sign(PRIVATE), 100) is None
    assert not latch.unlocked(100)


@pytest.mark.parametrize(
    ("changes", "key", "now", "retained", "why"),
    [
        ({}, PRIVATE, 102, False, "late"),
        ({}, PRIVATE, 100, True, "retained"),
        ({}, crypto.new_key(), 100, False, "another key"),
        ({"door": "back"}, PRIVATE, 100, False, "another door"),
        ({"nonce": None}, PRIVATE, 100, False, "not for this lock"),
        ({"nonce": Latch("front", PUBLIC, 3).challenge(100)}, PRIVATE, 100, False, "this lock"),
    ],
    ids=["late", "retained", "forged", "other door", "no nonce", "nonce from before a restart"],
)
def test_any_other_accept_is_refused(changes, key, now, retained, why, latch):
    accept = decision(**{"nonce": latch.challenge(100)} | changes)
    with pytest.raises(MacegateError, match=why):
        latch.hear(accept.sign(key), now, retained=retained)
    assert not latch.unlocked(now)


def test_another_message_signed_by_the_door_is_no_decision(latch):
    with pytest.raises(MacegateError, match="unknown key"):
        latch.hear(Status(online=True).sign(PRIVATE), 100)
