import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.cameras.attention import DIM, GLARING, Attention, face_level
from edge.cameras.base import Frame
from edge.faces.register import FACE_POINTS, register

BOX = np.array([10, 10, 20, 20], np.float32)


def visit(attention, skin, start=0.0):
    """Three seconds before a bright sky, on a camera that obeys five frames late."""
    asked = [attention.stops(start)] * 5
    for time in start + np.arange(45) / 15:
        picture = np.full((40, 40), 255, np.uint8)
        picture[10:30, 10:30] = level = min(skin * 2 ** (asked[-5] / 2.2), 255)
        attention.notice(Frame(picture, time), BOX)
        asked.append(attention.stops(time))
    return level, asked


@given(st.integers(28, 550))
def test_any_face_within_reach_is_brought_into_range_without_swinging(skin):
    level, asked = visit(Attention(3), skin)
    assert DIM <= int(level) <= GLARING
    assert asked in (sorted(asked), sorted(asked, reverse=True))
    assert any(asked) != (DIM <= skin <= GLARING)


@pytest.mark.parametrize("most", [0, 2])
def test_the_correction_is_bounded_and_kept_for_the_next_visitor_but_not_for_long(most):
    attention = Attention(most)
    visit(attention, 1)
    assert [attention.stops(time) for time in (3, 50, 70)] == [most, most, 0]
    assert not any(visit(attention, 100, start=70)[1])


@given(st.lists(st.floats(-100, 100), min_size=4, max_size=4))
def test_a_box_may_lie_anywhere(box):
    assert face_level(np.full((40, 40, 3), 9, np.uint8), np.array(box, np.float32)) in (9, None)


def test_a_close_up_shows_the_same_face_with_more_detail(orl):
    large = cv2.imread(str(orl / "s1/1.pgm"), cv2.IMREAD_GRAYSCALE)
    small = cv2.resize(large, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    points = FACE_POINTS + np.float32((14, 28))
    in_small, truth = (points + 0.5) / 2 - 0.5, register(large, points)
    errors = [
        cv2.absdiff(register(*Frame(small, 0, picture).close_up(in_small)), truth).mean()
        for picture in (large, None)
    ]
    assert errors[0] < 0.1 < errors[1] < 10
