"""Drawn heads and sheets, with exact points; then real clips, through each face finder."""

import weakref
from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import pytest

from edge.cameras.replay import read_frames
from edge.faces import liveness
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import Face
from edge.faces.liveness import Liveness
from edge.models import builtin

SIDE = 160
POINTS = np.array([[-0.25, -0.2], [0.25, -0.2], [0, 0.1], [-0.2, 0.37], [0.2, 0.37]])
"""On a picture that runs from -1 to 1."""


def head(x, y):
    skull = 0.55 * np.exp(-((x / 0.65) ** 2) - (y / 1.1) ** 2) - 0.55
    return skull + 0.17 * np.exp(-((x / 0.12) ** 2) - ((y - 0.1) / 0.17) ** 2)


SHEETS = {
    "flat": lambda x, y: 0 * x,
    "bent out": lambda x, y: -0.8 * np.minimum(x * x, 0.6),
    "bent in": lambda x, y: 0.8 * np.minimum(x * x, 0.6),
    "bent over": lambda x, y: -0.8 * np.minimum(y * y, 0.6),
    "wavy": lambda x, y: 0.1 * np.cos(4 * x),
    "folded": lambda x, y: -0.6 * np.abs(x),
}


def project(x, y, relief, yaw, pitch=0, roll=0):
    turn = cv2.Rodrigues(np.radians([pitch, -yaw, roll]))[0]
    space = np.stack([x, y, -relief(x, y)], -1) @ turn.T
    return space[..., :2] * 3 / np.maximum(3 + space[..., 2:], 1)


def draw(photo, relief, *angles):
    """The photo laid over a relief, turned by yaw, pitch and roll, and seen in perspective."""
    wanted = np.dstack(np.meshgrid(*[np.linspace(-1, 1, 40) * 39 / 40] * 2))
    source = wanted.copy()
    for _ in range(25):
        source += 0.7 * (wanted - project(source[..., 0], source[..., 1], relief, *angles))
        source = source.clip(-1.5, 1.5)
    lookup = cv2.resize(((source + 1) * len(photo) / 2).astype(np.float32), (SIDE, SIDE))
    return cv2.remap(photo, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def face_at(relief, *angles):
    points = (project(*POINTS.T, relief, *angles) + 1) * SIDE / 2
    return Face(np.float32([30, 30, 100, 100]), points.astype(np.float32), 1.0)


@pytest.fixture(scope="module")
def photo(orl):
    picture = cv2.imread(str(orl / "s1" / "1.pgm"), cv2.IMREAD_GRAYSCALE)
    return cv2.copyMakeBorder(picture, 4, 24, 24, 24, cv2.BORDER_REPLICATE)


@pytest.fixture(scope="module")
def turning(photo):
    """Gives the (picture, face, time) of a head at each of these yaws."""

    def turning(yaws, fps=10):
        return [(draw(photo, head, a), face_at(head, a), n / fps) for n, a in enumerate(yaws)]

    return turning


def passes_at(frames, watcher=None):
    """The time of the frame that passes, or None."""
    watcher = watcher or Liveness()
    return next((frame[2] for frame in frames if watcher.observe(*frame)), None)


@pytest.mark.parametrize("fps", [10, 15, 30])
@pytest.mark.parametrize(("start", "end"), [(0, 20), (0, -20), (-10, 10), (25, 5)])
def test_a_turn_of_twenty_degrees_passes_from_any_pose(turning, start, end, fps):
    assert passes_at(turning(np.linspace(start, end, fps), fps))


def test_a_turn_passes_in_colour_with_frames_dropped_and_one_blurred(turning):
    frames = [(cv2.cvtColor(p, cv2.COLOR_GRAY2BGR), f, t) for p, f, t in turning(range(0, 26, 2))]
    frames[0] = (cv2.blur(frames[0][0], (31, 31)), *frames[0][1:])
    assert passes_at(frames[n] for n in (0, 1, 2, 5, 6, 9, 10, 12))


def test_a_pass_lasts_until_a_reset_which_forgets_the_turn(turning):
    watcher, frames = Liveness(), turning(range(0, 26, 2))
    seen = [watcher.observe(*frame) for frame in frames]
    first = seen.index(True)
    assert all(seen[first:])
    watcher.reset()
    assert passes_at(frames[:first], watcher) is None
    watcher.reset()
    assert not watcher.observe(*frames[first])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda face, time: (face, time + 1),
        lambda face, time: (face, time - 1),
        lambda face, time: (replace(face, box=face.box + np.float32([80, 0, 0, 0])), time),
        lambda face, time: (replace(face, points=face.points * np.nan), time),
        lambda face, time: (replace(face, points=face.points * 0), time),
    ],
    ids=["gap", "time runs back", "leap", "NaN", "points in one place"],
)
def test_nothing_is_carried_over_a_break(turning, spoil):
    frames = turning(range(0, 26, 2))
    *before, (picture, face, time) = [f for f in frames if f[2] <= passes_at(frames)]
    assert passes_at([*before, (picture, *spoil(face, time))]) is None


def test_a_turn_spread_over_a_minute_is_forgotten_on_the_way(turning):
    assert passes_at(turning(np.linspace(0, 20, 100), fps=100 / 60)) is None


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_fails_even_if_its_points_move_like_a_heads(photo, sheet):
    frames = []
    for n, angle in enumerate(np.linspace(-30, 30, 21)):
        angles = angle, angle / 3, angle / 4
        face = face_at(SHEETS[sheet], *angles)
        face.points[2] = face_at(head, *angles).points[2]
        frames.append((draw(photo, SHEETS[sheet], *angles), face, n / 10))
    assert passes_at(frames) is None


@pytest.mark.parametrize("stills", [(0, 20), (0, 10, 20)], ids=str)
def test_stills_fail_even_if_their_points_glide_from_one_to_the_next(turning, stills):
    yaws = np.linspace(0, 20, 12)
    shown = turning(min(stills, key=lambda still: abs(still - yaw)) for yaw in yaws)
    frames = [(cut[0], *glide[1:]) for cut, glide in zip(shown, turning(yaws), strict=True)]
    assert passes_at(frames) is None


def test_black_frames_fail(turning):
    assert passes_at((p * 0, face, time) for p, face, time in turning(range(0, 26, 2))) is None


def test_a_still_face_costs_no_flow_and_bounded_memory(turning, monkeypatch):
    views, make = weakref.WeakSet(), liveness.View.of
    monkeypatch.setattr(liveness, "parallax", lambda *_: pytest.fail("a flow was computed"))
    monkeypatch.setattr(liveness.View, "of", lambda *a: views.add(view := make(*a)) or view)
    watcher, ((picture, face, _),) = Liveness(), turning([0])
    assert passes_at(((picture, face, n / 1000) for n in range(400)), watcher) is None
    assert 0 < len(views) <= 128


@pytest.fixture(scope="module", params=["builtin", "yunet"])
def finder(request, shared):
    if request.param == "yunet":
        return FaceFinder((shared / "models" / "yunet_s_dynamic.onnx").read_bytes())
    return FaceFinder(builtin("finder.onnx"))


def faces_in(finder, frames):
    """A lost face is looked for again with no reset, which gives a print more chances."""
    face = None
    for frame in frames:
        face = face and finder.follow(frame.picture, face)
        if face := face or next(iter(finder.scan(frame.picture)), None):
            yield frame.picture, face, frame.time


@pytest.mark.parametrize(("number", "by"), [(1, 2), (2, 1.5), (3, 11.5)])
def test_the_head_turn_clips_pass_by_the_end_of_their_first_turn(shared, finder, number, by):
    clip = shared / f"data/clips/misc/head-turn-{number}.mp4"
    assert passes_at(faces_in(finder, read_frames(clip))) < by


def test_no_clip_of_a_print_passes(shared, finder):
    clips = sorted(shared.glob("data/clips/print/*/*.mp4"))
    assert len(clips) == 43
    assert [clip for clip in clips if passes_at(faces_in(finder, read_frames(clip)))] == []


@pytest.mark.parametrize("held", [1, 4])
def test_frontal_and_turned_stills_cut_together_fail(shared, finder, held):
    people = sorted(shared.glob("data/imm/s*"))
    assert len(people) == 20
    for person in people:
        pictures = [cv2.imread(str(file)) for file in sorted(person.glob("*-[1-4]?.jpg"))]
        stills = [(picture, finder.scan(picture)[0]) for picture in pictures]
        for order in [(0, 2) * 3, (0, 3) * 3, *permutations(range(4))]:
            cut = [stills[index] for index in order for _ in range(held)]
            assert not passes_at((*still, n / 10) for n, still in enumerate(cut)), (person, order)
