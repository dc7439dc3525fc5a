"""Turn a trained network's inner layers to 8 bits, which run several times faster."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx
from onnx import helper
from onnxruntime import quantization

from edge.arrays import Floats


class _Samples:
    def __init__(self, name: str, samples: Iterable[Floats]) -> None:
        self._feeds = ({name: sample[None]} for sample in samples)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def quantise(network: bytes, samples: Iterable[Floats]) -> bytes:
    """``samples`` are inputs like those it will meet, without the batch axis.

    The first convolution stays as it is, since one input channel is slower in 8 bits, and so does
    the last, whose rounding nothing would average out.
    """
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "network.onnx"
        file.write_bytes(network)
        quantization.quant_pre_process(file, file, skip_symbolic_shape=True)  # folds batch norms
        graph = onnx.load(file).graph
        first, *_, last = (at for at, node in enumerate(graph.node) if node.op_type == "Conv")
        quantization.quantize_static(
            file,
            file,
            _Samples(graph.input[0].name, samples),
            op_types_to_quantize=["Conv", "Add", "Relu"],
            nodes_to_quantize=[node.name for node in graph.node[first + 1 : last]],
            per_channel=True,
            reduce_range=True,  # weights of 7 bits: with 8, sums overflow on x86 without VNNI
            activation_type=quantization.QuantType.QUInt8,
        )
        model = onnx.load(file)
    # onnxruntime 1.20 refuses the newer versions that the tools above declare and do not use.
    used = [opset for opset in model.opset_import if not opset.domain]
    model = helper.make_model(model.graph, opset_imports=used, ir_version=8)
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
