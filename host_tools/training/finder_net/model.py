"""The built-in face finder: a grey picture in; a score, a box and five points for each cell out."""

import torch
from torch import Tensor, nn

from host_tools.training.channel_net.model import ConvNorm, Residual


class FinderNet(nn.Module):
    """Takes (n, 1, h, w) in 0..255; gives (n, 15, h / 16, w / 16): a logit, then YuNet's codes."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(ConvNorm(1, 32, size=7, stride=4), nn.ReLU()),
            *(ConvNorm(32, 32, stride=2), nn.ReLU()),
            *(ConvNorm(32, 32), nn.ReLU()),
            *(ConvNorm(32, 48, stride=2), nn.ReLU()),
            *(Residual(48), Residual(48)),
        )
        self.head = nn.Conv2d(48, 15, 1)
        with torch.no_grad():
            self.head.weight.mul_(0.3)
            self.head.get_parameter("bias")[0] = -3

    def forward(self, pictures: Tensor) -> Tensor:
        # Close to a logarithm, so that an edge in shadow looks as it does in light, but cheaper.
        light = (pictures + 4).sqrt().sqrt() - 3
        features = self.body(light)
        with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for a point's place
            cells: Tensor = self.head(features.float())
        return cells
