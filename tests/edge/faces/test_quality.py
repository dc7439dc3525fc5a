import cv2
import pytest

from edge.faces.detect import FaceFinder
from edge.faces.quality import Flaw, flaw_of
from edge.models import builtin
from host_tools.site.photos import read_photo


@pytest.fixture(scope="module")
def faces(orl):
    finder = FaceFinder(builtin("finder.onnx"))
    pictures = [read_photo(orl / f"s{person}/1.pgm") for person in range(1, 41, 3)]
    return [(picture, finder.search(picture)[0].points) for picture in pictures]


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda picture: picture, None),
        (lambda picture: picture // 3, None),
        (lambda picture: picture // 16, Flaw.TOO_DARK),
        (lambda picture: 240 + picture // 20, Flaw.WASHED_OUT),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 5), Flaw.BLURRED),
    ],
)
def test_each_flaw_is_named(spoil, flaw, faces):
    assert {flaw_of(spoil(picture), points) for picture, points in faces} == {flaw}


@pytest.mark.parametrize("scale", [0.25, 0])
def test_a_tiny_face_or_collapsed_points_are_too_small(scale, faces):
    picture, points = faces[0]
    assert flaw_of(picture, points * scale) is Flaw.TOO_SMALL
