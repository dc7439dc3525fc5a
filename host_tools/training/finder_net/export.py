"""Write the trained finder as ONNX, with YuNet's outputs."""

import io
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from edge.faces.detect_graph import OUTPUTS
from host_tools.training.finder_net.model import FinderNet
from host_tools.training.finder_net.scenes import STRIDE


class _AsYuNet(nn.Module):
    def __init__(self, net: FinderNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        cells = self.net(pictures).reshape(1, 15, -1).transpose(1, 2)
        logit, box, points = cells.split([1, 4, 10], 2)
        # YuNet's score is the geometric mean of two; here they are the same.
        return logit.sigmoid(), logit.sigmoid(), box, points


def export(net: FinderNet) -> bytes:
    names = [f"{kind}_{STRIDE}" for kind in OUTPUTS]
    free = {"input": {2: "height", 3: "width"}} | {name: {1: "cells"} for name in names}
    written = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter warns of its age, but the newer one would need onnxscript.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _AsYuNet(net).eval(),
            (torch.zeros(1, 1, 96, 96),),
            written,  # type: ignore[arg-type, unused-ignore]
            input_names=["input"],
            output_names=names,
            dynamic_axes=free,
            opset_version=17,
            dynamo=False,
        )
    return written.getvalue()


def export_checkpoint(checkpoint: Path) -> bytes:
    net = FinderNet()
    net.load_state_dict(torch.load(checkpoint, weights_only=True)["net"])
    return export(net)
