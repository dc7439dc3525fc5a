"""A stack as an ONNX graph, for ``edge.filters.stack``.

Planes are small, so each circular correlation is a convolution of the plane wrapped round itself.
That is exact for every size, whereas onnxruntime's DFT is quick only for powers of two.
"""

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, checker, helper, numpy_helper

from edge.filters.correlation import planes_of
from edge.filters.stack import PLANES, SCORES, TRACE
from host_tools.training.scf.layer import PCE_FLOOR, SIGMOID_SLOPE, Layer
from host_tools.training.scf.stack import Stack, half_steps
from host_tools.training.scf.variants import Nonlinearity, Refinement

# onnxruntime 1.20 loads these; onnx writes newer ones unless told.
OPSET, IR_VERSION = 17, 8


class _Graph:
    """Collects nodes and constants. Each method returns the name of the value that it made."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, to: str = "", **attributes: float | list[int]) -> str:
        output = to or f"{kind.lower()}_{len(self.nodes)}"
        node = helper.make_node(kind, inputs, [output])
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return output

    def constant(self, values: ArrayLike, dtype: type[np.number] = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name


def export(stack: Stack, units: tuple[float, float] = (1, 0)) -> bytes:
    """Planes (batch, N, height, width) in; ``Stack.scores`` and ``Stack.trace`` out.

    ``units`` are a scale and an offset for the scores.
    """
    _, height, width = stack.shape
    graph = _Graph()
    planes = [PLANES]
    for layer in stack.layers:
        planes.append(_refine(graph, planes[-1], layer, stack.shape))
    means = [graph.op("ReduceMean", each, axes=[1]) for each in planes]
    graph.op("Concat", *means, axis=1, to=TRACE)
    fine = graph.op("MatMul", graph.constant(half_steps(height)), means[-1])
    fine = graph.op("MatMul", fine, graph.constant(half_steps(width).T))
    peaks = graph.op("ReduceMax", fine, axes=[1, 2, 3], keepdims=0)
    scale, offset = map(graph.constant, units)
    graph.op("Add", graph.op("Mul", peaks, scale), offset, to=SCORES)

    shapes = {PLANES: stack.shape, SCORES: (), TRACE: (len(means), height, width)}
    given, *results = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
        for name, shape in shapes.items()
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "stack", [given], results, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="macegate",
        doc_string=" ".join(str(layer.variant) for layer in stack.layers),
    )
    checker.check_model(model, full_check=True)
    return bytes(model.SerializeToString())


def _refine(graph: _Graph, planes: str, layer: Layer, shape: tuple[int, int, int]) -> str:
    count, height, width = shape
    down, across = (np.arange(2 * length - 1) % length for length in (height, width))
    # Gather would copy along a row number by number, which is many times slower.
    wrapped = graph.op("MatMul", planes, graph.constant(np.eye(width)[:, across]))
    wrapped = graph.op("Gather", wrapped, graph.constant(down, np.int64), axis=2)
    kernels = planes_of(layer.filters, (height, width))
    if layer.variant.refinement is Refinement.COMBINED:
        outputs = graph.op("Conv", wrapped, graph.constant(kernels[None]))
    else:
        outputs = graph.op("Conv", wrapped, graph.constant(count * kernels[:, None]), group=count)
    refinement = _activate(graph, layer.variant.nonlinearity, outputs)
    return graph.op("Add", planes, graph.op("Mul", refinement, graph.constant(layer.gain)))


def _activate(graph: _Graph, nonlinearity: Nonlinearity, outputs: str) -> str:
    match nonlinearity:
        case Nonlinearity.RELU:
            return graph.op("Relu", outputs)
        case Nonlinearity.PCE:
            above = graph.op("Relu", outputs)
            energy = graph.op("ReduceSumSquare", outputs, axes=[2, 3])
            floored = graph.op("Add", energy, graph.constant(PCE_FLOOR))
            return graph.op("Div", graph.op("Mul", above, above), floored)
        case Nonlinearity.TANH:
            return graph.op("Tanh", outputs)
        case Nonlinearity.SIGMOID:
            centred = graph.op("Sub", outputs, graph.constant(0.5))
            return graph.op("Sigmoid", graph.op("Mul", centred, graph.constant(SIGMOID_SLOPE)))
