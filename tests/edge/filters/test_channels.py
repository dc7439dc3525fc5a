import numpy as np
import pytest
from onnx import TensorProto, helper

from edge.errors import MacegateError
from edge.faces.register import FACE_POINTS
from edge.filters.channels import GREY_FACE, Channels
from edge.models import builtin

RED = np.full((64, 64, 3), (0, 0, 255), np.uint8)


def mean_colour_network(size=64):
    graph = helper.make_graph(
        [helper.make_node("ReduceMean", ["x"], ["y"], axes=[2, 3], keepdims=0)],
        "mean colour",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, size, size])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 3])],
    )
    opset = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, ir_version=8, opset_imports=opset).SerializeToString()


@pytest.mark.parametrize(
    ("sidecar", "direction"),
    [
        ({"colour": "bgr"}, (0, 0, 1)),
        ({"colour": "rgb"}, (1, 0, 0)),
        ({"colour": "grey"}, (1, 1, 1)),
        ({"colour": "rgb", "offset": 127.5, "scale": 1 / 128}, (1, -1, -1)),
    ],
)
def test_a_network_gets_the_colours_that_its_sidecar_asks_for(sidecar, direction):
    maps = Channels(mean_colour_network(), GREY_FACE.model_copy(update=sidecar)).maps(
        RED, FACE_POINTS
    )
    assert maps.shape == (3, 1, 1)
    np.testing.assert_allclose(maps.ravel(), direction / np.linalg.norm(direction), atol=1e-5)


def test_a_sidecar_that_does_not_fit_its_network_is_named():
    with pytest.raises(MacegateError, match="64x64"):
        Channels(mean_colour_network(112))


def test_flat_pictures_give_finite_maps():
    for model, shape in ((None, (36, 20, 20)), (builtin("learned.onnx"), (16, 8, 8))):
        maps = Channels(model).maps(RED, FACE_POINTS)
        assert maps.shape == shape
        assert np.isfinite(maps).all()
