"""The built-in channel network: a 64x64 grey face in, 16 maps of 8x8 out."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

MAP_SHAPE = (16, 8, 8)
EMBEDDING = 256


class ConvNorm(nn.Module):
    """A convolution and its batch norm. The kernel is held as a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        fan_in = size * size * inputs
        self.kernel = nn.Parameter(torch.randn(outputs, fan_in) * fan_in**-0.5)
        self.norm = nn.BatchNorm2d(outputs)

    @property
    def weight(self) -> Tensor:
        return self.kernel.view(len(self.kernel), self.size, self.size, -1).permute(0, 3, 1, 2)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.norm(functional.conv2d(x, self.weight, None, self.stride, self.size // 2))
        return y


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = ConvNorm(width, width), ConvNorm(width, width)
        nn.init.constant_(self.second.norm.weight, 0.2)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(x + self.second(torch.relu_(self.first(x))))


def _stage(inputs: int, width: int, blocks: int) -> nn.Sequential:
    residuals = (Residual(width) for _ in range(blocks))
    return nn.Sequential(ConvNorm(inputs, width, stride=2), nn.ReLU(inplace=True), *residuals)


class ChannelNet(nn.Module):
    """Takes (n, 1, 64, 64) in 0..255; gives (n, 16, 8, 8)."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(ConvNorm(1, 16, size=5, stride=2), nn.ReLU(inplace=True))
        self.middle = nn.Sequential(_stage(16, 48, 1), _stage(48, 96, 2))
        self.deep = _stage(96, 192, 2)
        self.spread = ConvNorm(192, 4 * 96, size=1)
        # A learned offset for each cell lets one kernel encode each part of the face its own way.
        self.place = nn.Parameter(torch.randn(1, 96, 8, 8) * 0.3)
        self.out = nn.Conv2d(96, MAP_SHAPE[0], 3, padding=1)

    def forward(self, faces: Tensor) -> Tensor:
        light = torch.log(faces + 8)
        centre = light[:, :, 16:58, 14:50]  # the skin alone, so that a bright backdrop has no say
        mean = centre.mean((2, 3), keepdim=True)
        spread = ((centre - mean).square().mean((2, 3), keepdim=True) + 1e-4).sqrt()
        middle = self.middle(self.stem(((light - mean) / spread).clamp(-5, 5)))
        whole_face = functional.pixel_shuffle(self.spread(self.deep(middle)), 2)
        maps: Tensor = self.out(torch.relu_(middle + whole_face + self.place))
        return maps


class Student(nn.Module):
    """The network, and an orthonormal map into the teacher's space that only training uses.

    Being orthonormal, it cannot mend the maps: their own dot product has to do the work.
    """

    def __init__(self) -> None:
        super().__init__()
        self.net = ChannelNet()
        self.basis = nn.Parameter(torch.randn(EMBEDDING, math.prod(MAP_SHAPE)) * 0.03)

    def unit_maps(self, faces: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            maps = self.net(faces.contiguous(memory_format=torch.channels_last))
        return functional.normalize(maps.float().flatten(1))

    def embed(self, unit_maps: Tensor) -> Tensor:
        lower = torch.linalg.cholesky(self.basis @ self.basis.T)
        projected = self.basis @ unit_maps.T
        embedded: Tensor = torch.linalg.solve_triangular(lower, projected, upper=False).T
        return embedded
