"""The training loop. It resumes from the checkpoint that it finds."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import Optimizer

from edge.arrays import Picture
from edge.faces.detect_graph import DetectorGraph
from host_tools.training.finder_net.export import export_checkpoint
from host_tools.training.finder_net.labels import Portraits
from host_tools.training.finder_net.model import FinderNet
from host_tools.training.finder_net.scenes import CODES, COUNTS, SCORE, SIZE, Scenes

log = logging.getLogger(__name__)

BATCH = 64
_ROUND = 1000
_WEIGHTS = (1.5, 2.0, 8.0)
"""Of the three losses."""


def mosaic(tiles: Tensor) -> Tensor:
    """Join (16 n, c, h, w) into (n, c, 4 h, 4 w), so that most cells are far from any padding."""
    _, channels, height, width = tiles.shape
    grid = tiles.reshape(-1, 4, 4, channels, height, width).permute(0, 3, 1, 4, 2, 5)
    return grid.reshape(-1, channels, 4 * height, 4 * width)


def losses(cells: Tensor, targets: Tensor) -> Tensor:
    """The score's focal loss, then the box's and the points' mean error in face sizes."""
    score, logit = targets[:, SCORE], cells[:, 0]
    entropy = functional.binary_cross_entropy_with_logits(logit, score, reduction="none")
    focal = entropy * (logit.sigmoid() - score).square() * targets[:, COUNTS]
    error = (cells[:, 1:] - targets[:, CODES]).abs()
    size, weight = targets[:, SIZE], score.square()
    box = (error[:, :2].mean(1) / size + error[:, 2:4].mean(1) / 2) * weight
    points = error[:, 4:].mean(1) / size * weight
    return torch.stack([focal.sum(), box.sum(), points.sum()]) / weight.sum().clamp(min=1)


def _optimisers(net: FinderNet) -> list[Optimizer]:
    kernels = [p for name, p in net.named_parameters() if name.endswith("kernel")]
    rest = [p for name, p in net.named_parameters() if not name.endswith("kernel")]
    return [
        torch.optim.Muon(kernels, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0.0, fused=True),
    ]


def _rate(step: int, steps: int) -> float:
    return 4e-3 * min((step + 1) / 100, 1.0, (1 - step / steps) / 0.8)


def _batch_losses(net: FinderNet, scenes: Scenes, *, joined: bool) -> Tensor:
    drawn = [scenes.draw() for _ in range(BATCH)]
    pictures, targets = (torch.from_numpy(np.array(part)) for part in zip(*drawn, strict=True))
    pictures = pictures[:, None]
    if joined:
        pictures, targets = mosaic(pictures), mosaic(targets)
    with torch.autocast("cpu", torch.bfloat16):
        cells = net(pictures.to(memory_format=torch.channels_last))
    return losses(cells, targets)


def _save(checkpoint: Path, net: FinderNet, optimisers: list[Optimizer], step: int) -> None:
    states = [optimiser.state_dict() for optimiser in optimisers]
    partial = checkpoint.with_suffix(".part")
    torch.save({"net": net.state_dict(), "optimisers": states, "step": step}, partial)
    partial.replace(checkpoint)


def _resume(checkpoint: Path, net: FinderNet, optimisers: list[Optimizer]) -> int:
    """Load what was saved, if anything, and give the number of steps already taken."""
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint, weights_only=True)
    net.load_state_dict(saved["net"])
    for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
        optimiser.load_state_dict(state)
    return int(saved["step"])


def train(portraits: Portraits, backdrops: Picture, checkpoint: Path, steps: int) -> None:
    """Train in rounds. Each is saved, and what then fools the network joins the next rounds."""
    torch.manual_seed(0)
    net = FinderNet()
    optimisers = _optimisers(net)
    done = _resume(checkpoint, net, optimisers)
    scenes = Scenes(portraits, backdrops, seed=done)
    while done < steps:
        if done:
            scenes.collect_decoys(DetectorGraph(export_checkpoint(checkpoint)))
        history = []
        for step in range(done, min(done + _ROUND, steps)):
            parts = _batch_losses(net, scenes, joined=step % 2 == 1)
            torch.autograd.backward(parts, torch.tensor(_WEIGHTS))
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = _rate(step, steps)
                optimiser.step()
                optimiser.zero_grad()
            history.append(parts.tolist())
        done += len(history)
        _save(checkpoint, net, optimisers, done)
        log.info("step %d: score %.4f, box %.4f, points %.4f", done, *np.mean(history, 0))
