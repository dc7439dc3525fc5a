"""Rules and claims, on real faces and a clock that the test turns."""

from dataclasses import replace
from datetime import UTC, datetime

import cv2
import pytest

from edge.access.prompt import Prompt
from edge.access.rules import AccessSettings
from edge.cameras.base import Frame
from edge.doorkeeper import Clocks, Doorkeeper
from edge.judge import Judge
from edge.watcher import VisitSettings
from host_tools.demo.footage import DOORWAY, in_doorway
from host_tools.site.photos import read_photo


class Door:
    def __init__(self, judge, orl, liveness=False, **access):
        self.now, self.lag, self.date, self.heard, self._orl = 0, 0, datetime.now(UTC), [], orl
        clocks = Clocks(lambda: self.now + self.lag, lambda: self.date)
        visit = VisitSettings(liveness=liveness)
        self.keeper = Doorkeeper("front", judge, visit, AccessSettings(**access), clocks)

    def show(self, name, seconds=0.5, blur=0):
        """At two frames a second. No name is an empty doorway."""
        picture = in_doorway(read_photo(self._orl / f"{name}.pgm")) if name else DOORWAY
        picture = cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture
        for _ in range(int(seconds * 2)):
            self.heard += self.keeper.see(Frame(picture, self.now))
            self.now += 0.5
        return self

    def claim(self, request_id, name, ago=0):
        people = self.keeper.judge.people if self.keeper.judge else ()
        holder = {p.name: p for p in people}.get(name)
        self.heard += self.keeper.claim(request_id, holder, self.now - ago)
        return self

    @property
    def said(self):
        return [(o.request_id, o.reason, o.person and o.person.name) for o in self.heard]


@pytest.fixture(scope="module")
def judge(bundle):
    return Judge(bundle)


@pytest.fixture
def door(judge, orl):
    return lambda judge=judge, **settings: Door(judge, orl, **settings)


def with_rules(bundle, **rules):
    people = tuple(person.model_copy(update=rules) for person in bundle.people)
    return Judge(replace(bundle, people=people))


def test_someone_refused_by_a_rule_is_named_once_and_a_card_does_not_help(door, bundle):
    front = door(with_rules(bundle, suspended=True)).show("s4/6", 7).claim("a", "s4").show("s4/6")
    assert front.said == [(None, "suspended", "s4"), ("a", "suspended", "s4")]
    assert not any(outcome.accepted for outcome in front.heard)


def test_a_visitor_with_a_last_day_waits_for_the_clock(door, bundle):
    front = door(with_rules(bundle, last_day=datetime(2030, 1, 1, tzinfo=UTC).date()))
    for front.date in (None, datetime(2030, 1, 1, tzinfo=UTC), datetime(2030, 1, 2, tzinfo=UTC)):
        front.show("s4/6").show(None, 1)
    assert [reason for _, reason, _ in front.said] == ["clock_untrusted", "match", "expired"]
    assert (front.keeper.needs_clock, door().keeper.needs_clock) == (True, False)


def test_a_late_match_is_withdrawn_and_tried_again(door):
    front = door()
    for front.lag in (1.1, 0):
        front.show("s4/6")
    assert front.said == [(None, "stale_frame", "s4"), (None, "match", "s4")]


def test_a_door_that_demands_a_claim_asks_for_the_card_and_opens_once(door):
    front = door(require_claim=True).show("s4/6", 6)
    assert front.keeper.watcher.prompt is Prompt.SHOW_CARD
    front.claim("a", "s4").show("s4/6", 12)
    assert front.said == [(None, "claim_required", None), ("a", "match", "s4")]
    assert front.heard[0].score is None


def test_a_claim_is_answered_for_someone_who_was_just_let_in_by_face(door):
    front = door().show("s4/6", 1).claim("a", "s4").show("s4/6", 2)
    assert front.said == [(None, "match", "s4"), ("a", "match", "s4")]


def test_a_stranger_with_a_card_is_refused(door):
    front = door(require_claim=True).claim("a", "s4").show("s30/1", 6)
    assert front.said == [("a", "no_match", "s4")]


def test_a_member_who_scores_enough_as_the_holder_is_still_refused(door, bundle):
    lenient = bundle.thresholds.model_copy(update={"visit": -1e6})
    front = door(Judge(replace(bundle, thresholds=lenient)), require_claim=True)
    front.claim("a", "s1").show("s4/6").claim("b", "s4").show("s4/6")
    assert front.said == [("a", "no_match", "s1"), ("b", "match", "s4")]
    assert lenient.visit < front.heard[0].score < front.heard[1].score


def test_neither_twin_passes_on_a_card(door, bundle):
    twins = replace(bundle, people=bundle.people[:2], gallery=bundle.gallery.only([3, 3]))
    front = door(Judge(twins), require_claim=True).claim("a", "s1").show("s4/6", 5.5)
    assert front.said == [("a", "ambiguous", "s1")]


def test_a_card_and_a_photo_do_not_pass_the_head_turn(door):
    front = door(liveness=True, require_claim=True).claim("a", "s4").show("s4/6", 5.5)
    assert front.said == [("a", "not_live", "s4")]


def test_a_card_with_no_face_runs_out_and_is_no_use_later(door):
    front = door(require_claim=True).claim("a", "s4").show(None, 5.5).show("s4/6").show(None, 1)
    assert front.said == [("a", "no_face", "s4"), (None, "claim_required", None)]


def test_a_claim_that_ran_out_while_the_door_was_frozen_opens_nothing(door):
    front = door(require_claim=True).claim("a", "s4")
    front.now += 20
    front.show("s4/6").claim("b", "s4", ago=20).show("s4/6")
    assert front.said == [("a", "no_face", "s4"), ("b", "no_face", "s4")]


def test_a_bundle_that_is_slow_to_load_gives_a_lingering_member_no_second_accept(door, judge):
    front = door().show("s4/6")
    front.now += 2
    front.keeper.use(judge)
    assert front.show("s4/6", 2).said == [(None, "match", "s4")]


def test_a_claim_runs_out_while_the_camera_is_dead(door):
    keeper = door().claim("a", "s4").keeper
    assert [[o.request_id for o in keeper.tick(now)] for now in (4.9, 5, 6)] == [[], ["a"], []]


def test_a_face_that_is_never_fit_to_judge_gets_its_answer_in_ten_seconds(door):
    front = door(require_claim=True).claim("a", "s4").show(None, 4.5).show("s4/6", 5.5, blur=7)
    assert front.said == [("a", "blurred", "s4")]


def test_a_blurred_glimpse_does_not_use_up_the_claim(door):
    front = door().claim("a", "s4").show("s4/6", blur=7).show(None, 1.5).show("s4/6")
    assert front.said == [("a", "match", "s4")]


def test_a_face_that_follows_the_one_that_used_the_claim_does_not_get_in_on_it(door):
    front = door(require_claim=True).claim("a", "s4").show("s30/1").show("s4/6", 2)
    assert front.said[0] == ("a", "no_match", "s4")
    assert not any(outcome.accepted for outcome in front.heard)


def test_claims_that_cannot_be_checked_are_answered_at_once(door):
    front = door().claim("a", "s4").claim("b", "nobody")
    front.keeper.paused_until = 1
    front.claim("c", "s4")
    expected = [("a", "interrupted", "s4"), ("b", "unknown_claim", None), ("c", "paused", "s4")]
    assert front.said == expected
    assert door(None).claim("a", "s4").said == [("a", "no_bundle", None)]


def test_showing_the_card_again_and_again_brings_the_back_off(door):
    front = door(require_claim=True)
    for number in range(6):
        front.claim(str(number), "s4").show("s30/1")
    assert front.keeper.watcher.backoffs == 1


def test_someone_removed_while_their_claim_waits_is_refused(door, bundle):
    front = door(require_claim=True).claim("a", "s4")
    without = replace(bundle, people=bundle.people[:3], gallery=bundle.gallery.only([0, 1, 2]))
    front.keeper.use(Judge(without))
    assert front.show("s4/6", 5.5).said == [("a", "no_match", "s4")]
