"""Write a trained channel network as ONNX, with its weights stored at half precision."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from host_tools.training.channel_net.model import ConvNorm, Student


def _plain_convolutions(module: torch.nn.Module) -> None:
    """Swap each ConvNorm for one convolution with the batch norm folded in."""
    for name, child in module.named_children():
        if not isinstance(child, ConvNorm):
            _plain_convolutions(child)
            continue
        outputs, inputs, size, _ = child.weight.shape
        convolution = torch.nn.Conv2d(inputs, outputs, size, child.stride, size // 2, bias=False)
        convolution.weight.data = child.weight.detach().contiguous()
        setattr(module, name, torch.nn.utils.fuse_conv_bn_eval(convolution.eval(), child.norm))


def export(checkpoint: Path, out: Path) -> None:
    student = Student().eval()
    student.load_state_dict(torch.load(checkpoint, weights_only=True)[1])
    _plain_convolutions(student.net)
    written = io.BytesIO()
    torch.onnx.export(
        student.net,
        (torch.zeros(1, 1, 64, 64),),
        written,  # type: ignore[arg-type, unused-ignore]
        input_names=["face"],
        output_names=["maps"],
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(written.getvalue())
    for weight in model.graph.initializer:  # onnxruntime folds the casts away as it loads
        name, half = weight.name, numpy_helper.to_array(weight).astype(np.float16)
        weight.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
        cast = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, cast)
    model.ir_version = 8
    onnx.checker.check_model(model)
    onnx.save(model, out)
