"""Spoil clean tiles as a door would. The teacher has seen only the clean ones."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from host_tools.training.channel_net import props
from host_tools.training.channel_net.corpus import FACE_CORNER, TILE, faces_of

CROWD = 8
"""Each run of this many faces in a batch passes the same camera, in the same light."""


def _for_each_face(drawn: Tensor, n: int) -> Tensor:
    return drawn.repeat_interleave(CROWD, 0)[:n]


def _uniform(n: int, low: float, high: float) -> Tensor:
    return _for_each_face(torch.empty(-(-n // CROWD), 1, 1).uniform_(low, high), n)


def _normal(n: int, spread: float) -> Tensor:
    return _for_each_face(torch.randn(-(-n // CROWD), 1, 1) * spread, n)


def _pick(bank: Tensor, n: int) -> Tensor:
    return _for_each_face(bank[torch.randint(len(bank), (-(-n // CROWD),))], n)


def _own(n: int, spread: float) -> Tensor:
    """Unlike the draws above, one for each face."""
    return torch.randn(n, 1, 1) * spread


class Spoiler:
    """Turns (n, 80, 80) tiles into (n, 1, 64, 64) faces, drawing on torch's global generator."""

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self._lights = torch.tensor(np.array([props.lighting(rng) for _ in range(3000)]))
        self._glasses = torch.tensor(np.array([props.glasses(rng) for _ in range(2000)]))
        self._blurs = torch.tensor(np.array([props.blur(rng) for _ in range(500)]))
        self._grain = torch.tensor(rng.standard_normal((2000, 64, 64), dtype=np.float32))
        depth = faces_of(props.head_depth())
        self._depth = torch.tensor(depth - depth[24, 20] - 1.5)  # the five points hardly move
        self._y, self._x = torch.meshgrid(*[torch.arange(64.0) - 31.5] * 2, indexing="ij")

    def __call__(self, tiles: Tensor, strength: float = 1.0) -> Tensor:
        images = tiles.float()
        for share, spoil in ((0.14, self._wear_glasses), (0.4, self._relight)):
            chosen = _uniform(len(images), 0, 1).ravel() < share * strength
            images[chosen] = spoil(images[chosen])
        images = self._misregister(images)
        later = (0.2, self._backdrop), (0.07, self._cover), (0.4, self._blur), (0.3, self._dim)
        for share, damage in later:
            if (chosen := _uniform(len(images), 0, 1).ravel() < share * strength).any():
                images[chosen] = damage(images[chosen])
        n = len(images)
        images = (images.clamp(min=0.1) / 255) ** _normal(n, 0.2).exp() * _normal(n, 0.15).exp()
        return (images * 255).clamp(0, 255).round()[:, None]

    def _wear_glasses(self, tiles: Tensor) -> Tensor:
        hidden, grey = _pick(self._glasses, len(tiles)).unbind(1)
        return torch.lerp(tiles, grey, hidden)

    def _relight(self, tiles: Tensor) -> Tensor:
        return tiles * _pick(self._lights, len(tiles))

    def _misregister(self, tiles: Tensor) -> Tensor:
        """Mirror, see from above or aside, and register with an error; sometimes crop tightly."""
        n = len(tiles)
        error = _uniform(n, 0.3, 1.5)
        turn, zoom = _own(n, 0.035) * error, 1 + _own(n, 0.035) * error
        x = self._x * _own(n, 1).sign() + _normal(n, 0.1) * self._depth
        y = self._y * (1 + _normal(n, 0.02)) + _normal(n, 0.16) * self._depth
        u = zoom * (x + turn * y) + _own(n, 0.9) * error + 31.5 + FACE_CORNER[0]
        v = zoom * (y - turn * x) + _own(n, 0.9) * error + 31.5 + FACE_CORNER[1]
        # UTKFace's borders are smeared. Smearing others alike leaves nothing to learn from that.
        loose = (_uniform(n, 0, 1) > 0.25) * TILE
        u = u.clamp(_uniform(n, 10, 20) - loose, _uniform(n, 60, 70) + loose)
        v = v.clamp(_uniform(n, 12, 25) - loose, _uniform(n, 68, 76) + loose)
        grid = torch.stack([u, v], -1) * (2 / (TILE - 1)) - 1
        return functional.grid_sample(tiles[:, None], grid, "bicubic", "border", True)[:, 0]

    def _backdrop(self, faces: Tensor) -> Tensor:
        """Another wall, or a window, behind the head."""
        n = len(faces)
        radius = torch.hypot(self._x / _uniform(n, 24, 31), (self._y + 3) / _uniform(n, 34, 44))
        outside = ((radius - 1) * 10).clamp(0, 1)
        return torch.lerp(faces * _uniform(n, 0.5, 1), _uniform(n, 0, 330).clamp(max=255), outside)

    def _cover(self, faces: Tensor) -> Tensor:
        """A hand, a scarf or a fringe."""
        n = len(faces)
        x = (self._x - _normal(n, 12)) / _uniform(n, 6, 24)
        y = (self._y - _uniform(n, -32, 32)) / _uniform(n, 4, 13)
        inside = ((1 - torch.hypot(x, y)) * 6).clamp(0, 1)
        return torch.lerp(faces, _uniform(n, 10, 230) + 8 * _pick(self._grain, n), inside)

    def _blur(self, faces: Tensor) -> Tensor:
        padded = functional.pad(faces[None], (3, 3, 3, 3), "replicate")
        kernels = _pick(self._blurs, len(faces))[:, None]
        return functional.conv2d(padded, kernels, groups=len(faces))[0]

    def _dim(self, faces: Tensor) -> Tensor:
        """Too little light, the haze of a backlight, and the sensor's noise."""
        n = len(faces)
        gain = _uniform(n, 0.25, 1)
        grain = self._grain[torch.randint(len(self._grain), (n,))]
        noise = grain * _uniform(n, 0, 6) * gain.sqrt()
        return faces * gain + _uniform(n, -30, 45).clamp(min=0) + noise
