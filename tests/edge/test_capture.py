import cv2
import numpy as np
import pytest

from edge import crypto
from edge.cameras.base import Frame
from edge.capture import Shot, Sitting
from edge.faces.detect import FaceFinder
from edge.link.client import MAX_PAYLOAD
from edge.link.commands import MAX_JPEG, CapturedFace
from edge.models import builtin
from host_tools.demo.footage import DOORWAY, in_doorway
from host_tools.site.photos import read_photo


@pytest.fixture(scope="module")
def finder():
    return FaceFinder(builtin("finder.onnx"))


@pytest.fixture
def scene(orl):
    return lambda name, **where: in_doorway(read_photo(orl / f"{name}.pgm"), **where)


@pytest.fixture
def sit(finder):
    def sit(pictures, deadline=20):
        sitting = Sitting(finder, near_pixels=56, wanted=3, deadline=deadline)
        for number, picture in enumerate(pictures):
            sitting.see(Frame(picture, number * 0.35))
        return sitting

    return sit


def test_the_sharpest_face_of_each_stretch_is_kept_until_there_are_enough(sit, scene):
    sharp = scene("s9/1")
    soft = cv2.GaussianBlur(sharp, (0, 0), 2)
    sitting = sit([soft, sharp, sharp, soft] * 3)
    assert [shot.sharpness for shot in sitting.shots] == [sit([sharp]).shots[0].sharpness] * 3
    assert sit([soft]).shots[0].sharpness < sitting.shots[0].sharpness
    assert sitting.is_over(2.1)


def test_no_face_is_taken_after_the_deadline(sit, scene):
    assert sit([DOORWAY] * 3 + [scene("s9/1")], deadline=1).shots == []


def test_a_face_elsewhere_or_after_a_gap_starts_the_sitting_again(sit, scene):
    first = [scene("s9/1", left=20)] * 3
    assert len(sit(first).shots) == 2
    assert len(sit([*first, scene("s8/1", left=400)]).shots) == 1
    assert len(sit([*first, *[DOORWAY] * 3, scene("s8/1", left=20)]).shots) == 1


def test_what_hindered_a_sitting_is_said(sit, scene):
    for picture, said in (
        (DOORWAY, "No face"),
        (scene("s9/1", zoom=0.55), "too far"),
        (cv2.GaussianBlur(scene("s9/1"), (0, 0), 7), "blurred"),
        (scene("s9/1", left=400, scene=scene("s8/1", left=20)), "Two faces"),
    ):
        sitting = sit([picture])
        assert (sitting.shots, said in sitting.hindrance) == ([], True)


def test_the_larger_stream_is_used_where_there_is_one(finder, sit, scene):
    small, sitting = scene("s9/1", zoom=1), sit([])
    sitting.see(Frame(small, 0, large=cv2.resize(small, None, fx=2, fy=2)))
    (plain,), (close,) = sit([small]).shots, sitting.shots
    assert close.points == pytest.approx(2 * plain.points, abs=2)
    assert close.crop.shape == pytest.approx(2 * np.array(plain.crop.shape), abs=2)


def test_even_pure_noise_fits_in_one_message():
    noise = np.random.default_rng(0).integers(0, 256, (402, 402, 3), np.uint8)
    assert 0 < len(Shot(noise, np.zeros((5, 2)), 1).jpeg(MAX_JPEG)) <= MAX_JPEG
    largest = CapturedFace(
        request_id="0" * 32, points=[(-1 / 3, -1 / 3)] * 5, jpeg="A" * (MAX_JPEG * 4 // 3)
    )
    assert len(crypto.seal(largest.to_json(), "0" * 64, "topic")) <= MAX_PAYLOAD
