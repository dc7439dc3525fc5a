import numpy as np
import pytest
from onnx import parser

from edge.errors import MacegateError
from edge.filters.correlation import spectra_of
from edge.filters.stack import StackRunner
from host_tools.training.scf.export import export
from host_tools.training.scf.layer import Layer
from host_tools.training.scf.stack import Stack
from host_tools.training.scf.variants import ALL_VARIANTS

SHAPE = (16, 8, 8)


@pytest.fixture(scope="module")
def runner():
    layer = Layer(spectra_of(np.ones(SHAPE, np.float32)), ALL_VARIANTS[0], 1)
    return StackRunner(export(Stack(SHAPE, (layer, layer))))


def test_shape_and_depth_come_from_the_graph(runner):
    assert (runner.shape, runner.depth) == (SHAPE, 2)


def test_an_empty_batch_gives_empty_results(runner):
    nothing = np.zeros((0, *SHAPE), np.float32)
    assert (runner.scores(nothing).shape, runner.trace(nothing).shape) == ((0,), (0, 3, 8, 8))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_faulty_plane_spoils_its_own_score_alone(runner, bad):
    planes = np.ones((3, *SHAPE), np.float32)
    planes[1, 4, 2, 2] = bad
    assert np.isnan(runner.scores(planes)).tolist() == [False, True, False]


def test_planes_of_another_shape_are_refused(runner):
    with pytest.raises(MacegateError, match=r"\(16, 8, 8\), not \(4, 8, 8\)"):
        runner.scores(np.zeros((1, 4, 8, 8), np.float32))


def test_a_damaged_file_is_refused(runner):
    with pytest.raises(MacegateError, match="not an ONNX model"):
        StackRunner(runner.model[:100])


def test_another_model_is_refused():
    model = parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        "other (float[1, 1, 8, 8] x) => (float[1, 1, 8, 8] y) { y = Relu(x) }"
    )
    with pytest.raises(MacegateError, match="another kind"):
        StackRunner(model.SerializeToString())
