"""Rebuild a student from an exported network, so that training can go on from shipped weights."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from host_tools.training.channel_net.model import ConvNorm, Student

_ROW_LENGTH = 3.0
"""Batch norm hides a kernel's length, but Muon's steps do not. About where training leaves it."""


def _weights(network: Path) -> dict[str, Tensor]:
    """By their names in the model, with those of 8 bits as real numbers again."""
    graph = onnx.load(network).graph
    held = {w.name: torch.tensor(numpy_helper.to_array(w)).float() for w in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in held:
            steps, scale, zero = (held[name] for name in node.input)
            each = (-1, *[1] * (steps.ndim - 1))
            real = (steps - zero.reshape(each)) * scale.reshape(each)
            held[node.input[0].removesuffix("_quantized")] = real
    return held


def revive(student: Student, network: Path, faces: Tensor, targets: Tensor) -> None:
    """``faces`` and their ``targets`` give back what export dropped: the norms and the basis."""
    weights = _weights(network)
    student.net.load_state_dict(weights, strict=False)
    hooks = []
    for name, layer in student.net.named_modules():
        if isinstance(layer, ConvNorm):
            kernel = weights[f"{name}.weight"].permute(0, 2, 3, 1).flatten(1)
            shrink = kernel.norm(dim=1).clamp(min=1e-8) / _ROW_LENGTH
            layer.kernel.data = kernel / shrink[:, None]

            def undo_norm(
                norm: torch.nn.Module,
                given: tuple[Tensor],
                shrink: Tensor = shrink,
                bias: Tensor = weights[f"{name}.bias"],
            ) -> None:
                spread, mean = torch.std_mean(given[0].float(), (0, 2, 3))
                norm.get_parameter("weight").data = spread * shrink
                norm.get_parameter("bias").data = mean * shrink + bias

            hooks.append(layer.norm.register_forward_pre_hook(undo_norm))
    with torch.no_grad():
        maps = student.unit_maps(faces)
    for hook in hooks:
        hook.remove()
    left, _, right = torch.linalg.svd(targets.T @ maps, full_matrices=False)
    student.basis.data = left @ right
