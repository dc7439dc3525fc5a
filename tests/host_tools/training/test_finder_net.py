from importlib.resources import files

import cv2
import numpy as np
import pytest

from edge.errors import MacegateError
from edge.faces.detect import LOOK_SIDE, FaceFinder
from edge.faces.detect_graph import DetectorGraph, Face
from edge.runtime import open_graph
from host_tools.training.finder_net import hardships
from host_tools.training.finder_net.backdrops import make_backdrops
from host_tools.training.finder_net.labels import SIDE, read_portraits
from host_tools.training.finder_net.scenes import CODES, COUNTS, SCORE, STRIDE, Scenes, encode

BUILT_IN = files("edge.models") / "finder.onnx"


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="needs the networks extra")


@pytest.fixture(scope="module")
def folder(orl, tmp_path_factory):
    """Six portraits framed as LFW's are, a blank picture, and a file that is no picture."""
    folder = tmp_path_factory.mktemp("portraits")
    (folder / "all").mkdir()
    for person in range(1, 7):
        head = cv2.imread(str(orl / f"s{person}/1.pgm"), cv2.IMREAD_GRAYSCALE)
        portrait = cv2.copyMakeBorder(head, 36, 52, 54, 54, cv2.BORDER_CONSTANT, value=50)
        cv2.imwrite(str(folder / f"all/{person}.png"), portrait)
    cv2.imwrite(str(folder / "all/blank.png"), np.zeros((SIDE, SIDE), np.uint8))
    (folder / "all/notes.txt").write_text("no picture")
    return folder


@pytest.fixture(scope="module")
def portraits(folder):
    """The built-in finder stands in for YuNet as the teacher."""
    return read_portraits(folder, BUILT_IN.read_bytes())


def test_only_pictures_with_a_face_are_labelled(portraits):
    assert portraits.pictures.shape == (6, SIDE, SIDE)
    finder = FaceFinder(BUILT_IN.read_bytes())
    for picture, points in zip(portraits.pictures, portraits.points, strict=True):
        assert points == pytest.approx(finder.scan(picture)[0].points, abs=3)


def test_a_folder_without_portraits_is_refused(tmp_path):
    with pytest.raises(MacegateError, match="No portraits"):
        read_portraits(tmp_path, BUILT_IN.read_bytes())


def test_a_target_holds_the_face_in_yunets_codes():
    points = np.array([[30, 25], [50, 25], [40, 35], [32, 45], [48, 45]], np.float32)
    face = Face(np.array([14, 8, 40, 50], np.float32), points, 1)
    doubtful = Face(np.array([70, 70, 20, 20], np.float32), points, 0)
    target = encode(face, [doubtful])
    assert (target[SCORE, 2, 2], target[SCORE, 0, 0]) == (1, 0)
    assert (target[COUNTS, 0, 0], target[COUNTS, 5, 5]) == (1, 0)
    codes = target[CODES][:, 2, 2].reshape(7, 2)
    assert (codes[0] + 2) * STRIDE == pytest.approx(face.centre)
    assert np.exp(codes[1]) * STRIDE == pytest.approx((40, 50))
    assert (codes[2:] + 2) * STRIDE == pytest.approx(points)


@pytest.mark.parametrize("seed", range(4))
def test_turning_a_head_carries_its_points_along(portraits, seed):
    face = Face(portraits.boxes[0], portraits.points[0], 1)
    for axis, ramp in enumerate(np.mgrid[:SIDE, :SIDE][::-1].astype(np.float32)):
        picture, turned = hardships.turn(ramp, face, np.random.default_rng(seed))
        came_from = [cv2.getRectSubPix(picture, (1, 1), p.tolist()).item() for p in turned.points]
        assert came_from == pytest.approx(face.points[:, axis], abs=0.5)


def test_targets_say_where_the_scenes_faces_are(portraits):
    scenes, finder = Scenes(portraits, make_backdrops(portraits, 6), 0), BUILT_IN.read_bytes()
    graph, errors = DetectorGraph(finder), []
    for _ in range(200):
        scene, target = scenes.draw()
        assert scene.shape == (LOOK_SIDE, LOOK_SIDE)
        assert 0 <= scene.min() <= scene.max() <= 255
        if target[SCORE].any() and (faces := graph.detect(scene.astype(np.uint8), 0.7)):
            points = target[CODES][4:, 0, 0].reshape(5, 2) * STRIDE
            errors.append(np.abs(points - faces[0].points).mean() / faces[0].size)
    assert len(errors) > 80
    assert np.percentile(errors, 90) < 0.06


def test_the_exported_graph_computes_what_the_network_does(torch):
    from host_tools.training.finder_net.export import export
    from host_tools.training.finder_net.model import FinderNet

    torch.manual_seed(0)
    net, picture = FinderNet().eval(), 255 * torch.rand(1, 1, 48, 160)
    cls, obj, box, points = open_graph(export(net), "finder").run(None, {"input": picture.numpy()})
    cells = net(picture).detach()[0].flatten(1).T
    assert np.sqrt(cls * obj).ravel() == pytest.approx(cells[:, 0].sigmoid().numpy(), abs=1e-4)
    assert np.c_[box[0], points[0]] == pytest.approx(cells[:, 1:].numpy(), abs=1e-4)


def test_the_command_trains_resumes_and_writes_a_finder(torch, folder, tmp_path):
    from host_tools.training.finder_net.__main__ import main

    def run(steps):
        paths = [f"--portraits={folder}", f"--yunet={BUILT_IN}", f"--work={tmp_path}"]
        main([*paths, f"--out={tmp_path / 'finder.onnx'}", f"--steps={steps}", "--backdrops=4"])
        return (tmp_path / "finder.onnx").read_bytes()

    first, second = run(2), run(3)
    saved = torch.load(tmp_path / "finder.pt", weights_only=True)
    assert saved["step"] == saved["net"]["body.0.norm.num_batches_tracked"] == 3
    assert first != second == run(3)
    assert FaceFinder(second).scan(np.zeros((64, 64), np.uint8)) == []
