"""Write a trained channel network as ONNX, in 8 bits."""

import io
from pathlib import Path

import torch

from host_tools.training.channel_net.model import ConvNorm, Student
from host_tools.training.quantise import quantise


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


def export(checkpoint: Path, faces: torch.Tensor) -> bytes:
    """``faces`` show what range each layer must cover."""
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
    return quantise(written.getvalue(), faces.numpy())
