import cv2
import numpy as np
import pytest

from edge.errors import MacegateError
from host_tools.evaluation.papers.faces import FaceSet


@pytest.fixture
def folder(tmp_path):
    for level, name in enumerate(["a/1.png", "a/2.pgm", "b/1.png", "b/2.png", "b/x_Ambient.pgm"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shape = (12, 10, 3) if name.endswith("png") else (20, 20)
        cv2.imwrite(str(tmp_path / name), np.full(shape, 10 * level, np.uint8))
    (tmp_path / "README").write_text("not a person")
    (tmp_path / "a" / "list.info").write_text("not a picture")
    return tmp_path


def test_faces_come_grey_square_and_in_order(folder):
    found = FaceSet.read(folder, 8, min_people=2, min_pictures=2)
    assert (found.names, found.people.tolist()) == (("a", "b"), [0, 0, 1, 1])
    assert found.faces.shape == (4, 8, 8)
    np.testing.assert_allclose(found.faces.mean((1, 2)), [0, 10, 20, 30], atol=1e-3)


@pytest.mark.parametrize(
    ("inside", "people", "pictures", "cause"),
    [("gone", 1, 1, "not a folder"), ("", 3, 1, "needs 3 people"), ("", 2, 3, "needs 3 pictures")],
)
def test_a_set_that_is_too_small_is_refused(folder, inside, people, pictures, cause):
    with pytest.raises(MacegateError, match=cause):
        FaceSet.read(folder / inside, 8, min_people=people, min_pictures=pictures)
