import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from edge.models import builtin
from edge.runtime import open_graph
from host_tools.training.quantise import quantise


def four_convolutions(rng):
    nodes, weights = [], []
    for n, inputs in enumerate((1, 8, 8, 8)):
        kernel = rng.standard_normal((8, inputs, 3, 3), np.float32)
        weights.append(numpy_helper.from_array(kernel, f"w{n}"))
        nodes.append(helper.make_node("Conv", [f"x{n}", f"w{n}"], [f"y{n}"], f"conv{n}"))
        nodes.append(helper.make_node("Relu", [f"y{n}"], [f"x{n + 1}"], f"relu{n}"))
    given = helper.make_tensor_value_info("x0", TensorProto.FLOAT, [1, 1, 16, 16])
    result = helper.make_tensor_value_info("x4", TensorProto.FLOAT, [1, 8, 8, 8])
    graph = helper.make_graph(nodes, "network", [given], [result], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()


def test_only_the_inner_layers_lose_bits_and_the_result_hardly_moves():
    rng = np.random.default_rng(0)
    exact, (new, *samples) = four_convolutions(rng), rng.random((30, 1, 16, 16), np.float32)
    rounded = quantise(exact, samples)
    weights = onnx.load_from_string(rounded).graph.initializer
    kinds = {weight.name[:2]: weight.data_type for weight in weights if len(weight.dims) == 4}
    real, whole = TensorProto.FLOAT, TensorProto.INT8
    assert kinds == {"w0": real, "w1": whole, "w2": whole, "w3": real}
    before, after = (open_graph(m, "").run(None, {"x0": new[None]})[0] for m in (exact, rounded))
    assert np.linalg.norm(after - before) < 0.05 * np.linalg.norm(before)


@pytest.mark.parametrize("name", ["finder.onnx", "learned.onnx"])
def test_shipped_networks_suit_older_runtimes_and_processors(name):
    model = onnx.load_from_string(builtin(name))
    assert (model.ir_version, [each.version for each in model.opset_import]) == (8, [17])
    small = [w for w in model.graph.initializer if w.data_type == TensorProto.INT8]
    assert max(np.abs(numpy_helper.to_array(w).astype(int)).max() for w in small) == 64
