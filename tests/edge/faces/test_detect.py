from importlib.resources import files

import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import overlap
from edge.faces.register import register
from edge.runtime import open_graph
from host_tools.evaluation.metrics import ErrorCurve

BUILT_IN = (files("edge.models") / "finder.onnx").read_bytes()
INTEL_POINTS = 128 * np.array(
    [[0.316, 0.462], [0.683, 0.462], [0.5, 0.641], [0.349, 0.825], [0.653, 0.825]], np.float32
)


@pytest.fixture(scope="module")
def built_in():
    return FaceFinder(BUILT_IN)


@pytest.fixture(scope="module")
def yunet(shared):
    return FaceFinder((shared / "models/yunet_s_dynamic.onnx").read_bytes())


@pytest.fixture(scope="module", params=["built_in", "yunet"])
def finder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def heads(orl):
    """Pictures of three people, 92x112. A face is about 72 pixels wide."""
    return [
        cv2.imread(str(orl / f"s{person}/1.pgm"), cv2.IMREAD_GRAYSCALE) for person in (1, 5, 13)
    ]


def scene(*placed, size=(640, 480)):
    """A plain frame with each (head, x, y, scale, degrees) on it; x and y are the head's middle."""
    frame = np.full(size[::-1], 50, np.uint8)
    for head, *pose in placed:
        cv2.warpAffine(head, placing(*pose), size, frame, borderMode=cv2.BORDER_TRANSPARENT)
    return frame


def placing(x, y, scale, degrees=0):
    matrix = cv2.getRotationMatrix2D((46, 56), degrees, scale)
    matrix[:, 2] += (x - 46, y - 56)
    return matrix.astype(np.float32)


def apart(face, other):
    """The mean distance between two faces' points, in face sizes."""
    return np.linalg.norm(face.points - other.points, axis=1).mean() / other.size


def test_points_land_on_the_eyes_nose_and_mouth(finder, heads):
    (face,) = finder.search(heads[0])
    assert face.points == pytest.approx(
        np.array([[28, 52], [62, 51], [45, 70], [32, 88], [60, 88]]), abs=5
    )
    assert face.box.dtype == face.points.dtype == np.float32


def drift(finder, head, pose):
    """How far the points of a head in that pose are from those of the plain head, moved alike."""
    (plain,), (face,) = finder.scan(scene((head, 46, 56, 1))), finder.scan(scene((head, *pose)))
    return apart(face, plain.mapped(placing(*pose)))


@pytest.mark.parametrize(
    "pose", [(500, 100, 0.75), (590, 420, 1), (300, 250, 2), (320, 240, 3), (320, 200, 5)]
)
def test_scan_gives_the_same_points_at_any_place_and_size(finder, heads, pose):
    assert drift(finder, heads[0], pose) < 0.04


@pytest.mark.parametrize("pose", [(500, 100, 0.55), (300, 250, 1.5, 30), (300, 250, 1.5, -30)])
def test_the_built_in_points_hold_on_small_and_tilted_faces(built_in, heads, pose):
    assert drift(built_in, heads[0], pose) < 0.03


def test_scan_takes_full_hd_in_grey_or_colour(finder, heads):
    frame = scene((heads[1], 1500, 600, 2), size=(1920, 1080))
    (grey,), (colour,) = finder.scan(frame), finder.scan(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    assert grey.centre == pytest.approx((1500, 615), abs=25)
    assert apart(grey, colour) < 0.001


def test_several_faces_come_largest_first(finder, heads):
    frame = scene((heads[0], 100, 200, 1), (heads[1], 320, 240, 2), (heads[2], 540, 200, 1.4))
    for faces in (finder.scan(frame), finder.search(frame)):
        assert [face.centre[0] for face in faces] == pytest.approx([320, 540, 100], abs=25)


def test_search_gives_a_camera_frame_the_face_that_scan_does(finder, heads):
    frame = scene((heads[2], 250, 260, 1.7))
    (scanned,), (searched,) = finder.scan(frame), finder.search(frame)
    assert np.array_equal(scanned.points, searched.points)


@pytest.mark.parametrize("scale", [0.7, 4, 25])
def test_search_finds_a_face_of_any_size_in_a_large_photo(finder, heads, scale):
    (face,) = finder.search(scene((heads[0], 2300, 1400, scale), size=(4000, 3000)))
    assert face.points[2] == pytest.approx((2300, 1400 + 14 * scale), abs=6 * scale)


@pytest.mark.parametrize("side", [40, 64, 600])
def test_search_finds_a_face_cropped_to_brow_and_chin(finder, heads, side):
    (face,) = finder.search(cv2.resize(heads[0][30:106, 8:84], (side, side)))
    assert face.points[2] / side == pytest.approx((0.5, 0.53), abs=0.1)


def test_a_dim_noisy_face_is_found(built_in, heads):
    frame = scene((heads[1], 320, 240, 1.5)) * 0.12 + np.random.default_rng(0).normal(
        4, 2, (480, 640)
    )
    (face,) = built_in.scan(frame.clip(0, 255).astype(np.uint8))
    assert face.centre == pytest.approx((320, 250), abs=20)


def test_follow_keeps_up_with_a_face_and_is_as_exact_as_scan(finder, heads):
    (face,) = finder.scan(scene((heads[0], 100, 240, 1)))
    for step in range(1, 12):
        frame = scene((heads[0], 100 + 25 * step, 240, 1.08**step, step))
        face = finder.follow(frame, face)
        assert apart(face, finder.scan(frame)[0]) < 0.03


def test_follow_never_jumps_to_a_neighbour(finder, heads):
    (face,) = finder.scan(scene((heads[0], 300, 240, 1)))
    together = scene((heads[1], 400, 240, 1.3), (heads[0], 300, 240, 1))
    assert overlap(finder.follow(together, face).box, face.box) > 0.8
    assert finder.follow(scene((heads[1], 365, 240, 1)), face) is None


def test_follow_loses_a_face_that_has_gone(finder, heads):
    (face,) = finder.scan(scene((heads[0], 500, 300, 1)))
    assert finder.follow(scene(), face) is None
    assert finder.follow(scene(size=(160, 120)), face) is None


def test_empty_scenes_hold_no_face(finder):
    noise = np.random.default_rng(0).integers(0, 256, (480, 640), np.uint8)
    clouds = cv2.resize(noise[:12, :16], (640, 480), interpolation=cv2.INTER_CUBIC)
    tiles = (np.indices((480, 640)) // 40).sum(0).astype(np.uint8) % 2 * 255
    for picture in (noise, clouds, tiles, noise * 0, noise | 255):
        assert finder.search(picture) == []


@given(
    st.sampled_from([1, 2, 15, 16, 17, 33, 100]),
    st.integers(1, 5000),
    st.booleans(),
    st.sampled_from([(), (3,)]),
)
def test_tiny_and_thin_pictures_hold_no_face(finder, short, long, upright, colours):
    shape = (long, short) if upright else (short, long)
    picture = np.full(shape + colours, 128, np.uint8)
    assert finder.scan(picture) == finder.search(picture) == []


def _without_points(graph):
    del graph.output[3]


def _with_boxes_and_points_swapped(graph):
    swap = {"bbox_16": "kps_16", "kps_16": "bbox_16"}
    for node in graph.node:
        node.output[:] = [swap.get(name, name) for name in node.output]
    for output in graph.output:
        output.name = swap.get(output.name, output.name)


def _of_one_size(graph):
    for side in graph.input[0].type.tensor_type.shape.dim[2:]:
        side.dim_value = 640


def _with_a_second_input(graph):
    graph.input.append(onnx.helper.make_tensor_value_info("more", onnx.TensorProto.FLOAT, [1]))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (_without_points, "lacks YuNet's outputs"),
        (_with_boxes_and_points_swapped, "not shaped like YuNet's"),
        (_of_one_size, "one size only"),
        (_with_a_second_input, "one grey or BGR picture"),
    ],
)
def test_a_graph_that_is_no_such_detector_is_refused(spoil, cause):
    model = onnx.load_from_string(BUILT_IN)
    spoil(model.graph)
    with pytest.raises(MacegateError, match=f"{cause}.*; use the built-in finder"):
        FaceFinder(model.SerializeToString())


def test_a_file_that_is_no_graph_is_refused():
    with pytest.raises(MacegateError, match="not an ONNX model"):
        FaceFinder(b"<html>Not found</html>")


def test_the_built_in_file_is_small_and_loads_on_old_runtimes():
    model = onnx.load_from_string(BUILT_IN)
    assert (model.ir_version, model.opset_import[0].version) == (8, 17)
    assert len(BUILT_IN) < 600_000


def test_turned_heads_are_found(built_in, shared):
    paths = sorted(shared.glob("data/imm/*/*.jpg"))
    assert len(paths) == 120
    assert [path.name for path in paths if not built_in.scan(cv2.imread(str(path)))] == []


@pytest.mark.parametrize("clip", ["head-turn-1", "head-turn-2", "head-turn-3"])
def test_follow_holds_a_turning_head(built_in, shared, clip):
    video = cv2.VideoCapture(str(shared / f"data/clips/misc/{clip}.mp4"))
    (face, *_), frames = built_in.scan(video.read()[1]), 1
    while (frame := video.read()[1]) is not None:
        face, frames = built_in.follow(frame, face), frames + 1
        assert face is not None, f"lost at frame {frames}"
    assert frames > 10


def _door_set(name, shared, orl):
    """Each picture as (path, person, whether it enrols)."""
    if name == "orl":
        return [(p, p.parent.name, int(p.stem) <= 5) for p in sorted(orl.glob("s*/*.pgm"))]
    paths = sorted((shared / "data/door" / name).glob("*/*/*"))
    return [(p, p.parent.name, p.parts[-3] == "enroll") for p in paths]


def _embeddings(finder, intel, paths):
    """The Intel network's unit vector for each largest face; zeros where there is none."""
    vectors = np.zeros((len(paths), 256), np.float32)
    for vector, path in zip(vectors, paths, strict=True):
        picture = cv2.imread(str(path))
        if faces := finder.search(picture):
            crop = register(picture, faces[0].points, INTEL_POINTS, 128)
            blob = crop.transpose(2, 0, 1)[None].astype(np.float32)
            output = intel.run(None, {intel.get_inputs()[0].name: blob})[0].ravel()
            vector[:] = output / np.linalg.norm(output)
    return vectors


def _eer(vectors, people, enrols):
    members = np.unique(people[enrols])
    templates = np.array([vectors[enrols & (people == member)].sum(0) for member in members])
    scores = vectors[~enrols] @ (templates.T / np.linalg.norm(templates, axis=1))
    scores[~vectors[~enrols].any(1)] = -np.inf
    genuine = people[~enrols, None] == members
    return ErrorCurve.of(scores[genuine], scores[~genuine]).eer


@pytest.mark.parametrize("name", ["caltech", "nuaa", "orl", "lfw"])
def test_the_built_in_finder_keeps_up_with_yunet(built_in, yunet, shared, orl, name):
    """With ``-s`` this prints the model card's figures."""
    intel = open_graph(
        (shared / "models/face-reidentification-retail-0095.onnx").read_bytes(), "face network"
    )
    paths, people, enrols = map(np.array, zip(*_door_set(name, shared, orl), strict=True))
    ours, theirs = (_embeddings(finder, intel, paths) for finder in (built_in, yunet))
    found, wanted = ours.any(1), theirs.any(1)
    eer, yunet_eer = _eer(ours, people, enrols), _eer(theirs, people, enrols)
    print(
        f"\n{name}: {len(paths)} pictures; a face in {found.sum()}, YuNet {wanted.sum()}; "
        f"EER {eer:.2f}, YuNet {yunet_eer:.2f}"
    )
    assert found[wanted].mean() >= 0.99
    assert eer <= yunet_eer + 0.3
