import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.faces.register import FACE_POINTS, register, similarity


def moved(angle, scale, shift):
    matrix = cv2.getRotationMatrix2D((32, 32), angle, scale)
    matrix[:, 2] += shift
    return matrix, cv2.transform(FACE_POINTS[None], matrix)[0]


@given(st.floats(-180, 180), st.floats(0.2, 30), st.floats(-2000, 2000))
def test_the_fit_undoes_any_turn_scale_and_shift(angle, scale, shift):
    _, points = moved(angle, scale, shift)
    back = cv2.transform(points[None], similarity(points, FACE_POINTS))[0]
    np.testing.assert_allclose(back, FACE_POINTS, atol=0.02)


@given(st.floats(-40, 40), st.floats(1, 6))
def test_a_face_registers_alike_at_any_size(angle, scale):
    y, x = np.mgrid[:64, :64]
    face = (128 + 60 * np.sin(x / 5) + 60 * np.cos(y / 4)).astype(np.uint8)
    matrix, points = moved(angle, scale, 270)
    picture = cv2.warpAffine(face, matrix, (600, 600), borderMode=cv2.BORDER_REPLICATE)
    assert np.abs(register(picture, points) - face.astype(float))[2:-2, 2:-2].mean() < 1.5


def test_fine_stripes_do_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (600, 300))
    assert register(stripes, moved(0, 5.3, 270)[1]).std() < 25
