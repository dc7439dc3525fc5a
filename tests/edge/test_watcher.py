"""Visits, on real faces at ten frames a second."""

import math
from unittest import mock

import numpy as np
import pytest

from edge.access.prompt import Prompt
from edge.access.reasons import Reason
from edge.cameras.base import Frame
from edge.judge import Judge
from edge.watcher import VisitSettings, Watcher
from host_tools.demo.footage import DOORWAY, in_doorway
from host_tools.site.photos import read_photo


@pytest.fixture(scope="module")
def judge(bundle):
    return Judge(bundle)


@pytest.fixture
def watcher(judge):
    return Watcher(judge, VisitSettings(liveness=False))


@pytest.fixture(scope="module")
def scene(orl):
    return lambda name, **where: in_doorway(read_photo(orl / f"{name}.pgm"), **where)


@pytest.fixture
def watch(watcher, judge):
    def watch(pictures, watcher=watcher):
        """Whom each visit let in, or why not."""
        ended = [v for i, p in enumerate(pictures) for v in watcher.see(Frame(p, i / 10))]
        people = [(judge.accepted(v), v.reason) for v in ended + watcher.tick(math.inf)]
        return [person.name if person else reason for person, reason in people]

    return watch


def test_a_member_is_accepted_on_the_first_frame(watcher, scene):
    (verdict,) = watcher.see(Frame(scene("s4/6"), 0))
    assert verdict.person == 3


def test_a_member_gets_no_second_accept_until_they_have_left(watch, scene):
    here = [scene("s4/6")]
    assert watch(here * 70 + [DOORWAY] * 5 + here * 3) == ["s4"]


def test_a_member_who_leaves_and_returns_is_accepted_again(watch, scene):
    here = [scene("s4/6")]
    assert watch(here * 2 + [DOORWAY] * 12 + here * 2) == ["s4", "s4"]


def test_a_new_bundle_does_not_accept_a_lingering_member_again(watcher, judge, scene):
    assert len(watcher.see(Frame(scene("s4/6"), 0))) == 1
    watcher.use(judge)
    assert [v for i in range(1, 70) for v in watcher.see(Frame(scene("s4/6"), i / 10))] == []


def test_a_stranger_gets_one_reject_every_five_seconds(watch, scene):
    assert watch([scene("s30/1")] * 80) == ["no_match"] * 2


def test_a_stranger_in_front_of_a_member_gets_no_accept(watch, scene):
    behind = scene("s4/6", zoom=1.5, left=40)
    assert watch([scene("s30/1", zoom=2.5, left=300, scene=behind)] * 10) == ["no_match"]


def test_a_member_is_not_accepted_in_the_frame_that_a_stranger_steps_in_front(watcher, scene):
    behind = scene("s4/6", zoom=1.5, left=40)
    assert watcher.see(Frame(behind, 0), hold=Reason.PAUSED) == []
    assert watcher.see(Frame(scene("s30/1", zoom=2.5, left=300, scene=behind), 0.1)) == []


def test_a_member_who_waits_behind_someone_has_not_left(watch, scene):
    behind = scene("s4/6", zoom=1.5, left=40)
    both = scene("s30/1", zoom=2.5, left=300, scene=behind)
    assert watch([behind] * 3 + [both] * 30 + [behind] * 10) == ["s4", "no_match"]


def test_evidence_does_not_pass_between_faces_in_one_place(watch, scene):
    pictures = [scene("s30/1")] * 20 + [scene("s4/6")] * 2 + [scene("s32/1")] * 2
    assert watch(pictures) == ["no_match", "s4", "no_match"]


def test_a_distant_face_is_asked_closer_and_starts_no_visit(watcher, scene):
    assert watcher.see(Frame(scene("s4/6", zoom=0.55), 0)) == []
    assert watcher.prompt is Prompt.COME_CLOSER
    assert watcher.tick(math.inf) == []


def test_black_frames_between_infrared_ones_are_passed_over(watch, scene):
    assert watch([np.zeros_like(DOORWAY), scene("s30/1")] * 20) == ["no_match"]


def test_five_rejects_hold_off_even_a_member_for_a_moment(watch, watcher, scene):
    tries = ([scene("s30/1")] + [DOORWAY] * 11) * 5
    member = [scene("s4/6")] + [DOORWAY] * 50
    assert watch(tries + member * 2) == ["no_match"] * 5 + ["backoff", "s4"]
    assert watcher.backoffs == 1


def test_a_door_with_no_bundle_rejects(watch, scene):
    assert watch([scene("s4/6")], Watcher(None, VisitSettings())) == ["no_bundle"]


def test_a_still_face_is_asked_to_turn_and_then_rejected(watch, judge, scene):
    watcher = Watcher(judge, VisitSettings())
    watcher.see(Frame(scene("s4/6"), -0.1))
    assert watcher.prompt is Prompt.TURN_HEAD
    assert watch([scene("s4/6")] * 30, watcher) == ["not_live"]


def test_an_empty_scene_is_seldom_scanned_yet_an_arrival_is_seen_at_once(watch, judge, scene):
    grain = np.random.default_rng(0).normal(0, 3, (4, *DOORWAY.shape))
    empty = list((DOORWAY + grain).astype(np.uint8)) * 25
    with mock.patch.object(judge.finder, "scan", wraps=judge.finder.scan) as scan:
        assert watch([*empty[:95], scene("s4/6")]) == ["s4"]
    assert scan.call_count <= 6
