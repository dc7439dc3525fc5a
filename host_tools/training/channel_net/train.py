"""Teach the channel network, so that correlating two maps says what the teacher would."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from host_tools.evaluation.metrics import ErrorCurve
from host_tools.training.channel_net.augment import CROWD, Spoiler
from host_tools.training.channel_net.corpus import UNKNOWN, Role, Source, faces_of
from host_tools.training.channel_net.model import EMBEDDING, Student
from host_tools.training.channel_net.revive import revive

BATCH = 256


@dataclass(frozen=True)
class Recipe:
    steps: int
    decay_from: int
    """The learning rate is steady up to this step, and then falls in a line to zero."""
    contrast: float = 0.04
    """Weight of a loss that pushes each face away from the nearest other people."""
    crowding: float = 2.0
    """Weight of a loss on strangers at one camera who seem more alike than the teacher says."""
    pooling: float = 0.5
    """Weight in each target of the mean of that person's pictures."""
    spoil: float = 0.7
    """Scales how often each kind of damage is applied."""
    blends: float = 0.25
    """How often a blended face is drawn, against a real one."""


class Lessons:
    """Tiles with their targets, and how often to draw each."""

    def __init__(self, path: Path, recipe: Recipe) -> None:
        with np.load(path) as stored:
            self.tiles, embeddings, person, group = (
                torch.tensor(stored[key]) for key in ("tiles", "embeddings", "person", "group")
            )
        real = person != UNKNOWN
        self.person = torch.where(real, person, person.max() + 1 + torch.arange(len(person)))
        self.odds = torch.full((len(person),), recipe.blends)
        rarity = torch.bincount(group[real])[group[real]].float() ** -0.35
        self.odds[real] = rarity / rarity.mean()
        centred = functional.normalize(embeddings - self.odds @ embeddings / self.odds.sum())
        sums = torch.zeros(int(self.person.max()) + 1, EMBEDDING).index_add(0, self.person, centred)
        pooled = functional.normalize(sums)[self.person]
        self.targets = functional.normalize(torch.lerp(centred, pooled, recipe.pooling))

    def draw(self, n: int) -> Tensor:
        return torch.multinomial(self.odds, n, replacement=True)

    def crowds(self) -> Tensor:
        """A batch in which each run of CROWD faces is of people who look somewhat alike."""
        pool = self.draw(4 * BATCH)
        likeness = self.targets[pool[: BATCH // CROWD]] @ self.targets[pool].T
        likeness += 0.07 * torch.randn_like(likeness)
        for row in range(len(likeness)):  # no face is taken twice
            likeness[row + 1 :, likeness[row].topk(CROWD).indices] = -9
        return pool[likeness.topk(CROWD).indices].ravel()

    def crowding(self, maps: Tensor, batch: Tensor) -> Tensor:
        """How much more alike each crowd's maps are than the teacher finds their faces."""
        ours, theirs = (v.view(-1, CROWD, v.shape[1]) for v in (maps, self.targets[batch]))
        excess = ours @ ours.mT - (theirs @ theirs.mT).clamp(min=0.1)
        return excess.relu().square().mean()

    def contrast(self, guesses: Tensor, batch: Tensor) -> Tensor:
        """Cross-entropy, with a margin, of each face's own target among 4,096 other people's."""
        others = self.draw(4096)
        guesses = functional.normalize(guesses)
        own = (guesses * self.targets[batch]).sum(1, keepdim=True) - 0.3
        rivals = guesses @ self.targets[others].T
        rivals = rivals.masked_fill(self.person[batch, None] == self.person[others], -1)
        return -functional.log_softmax(24 * torch.cat([own, rivals], 1), 1)[:, 0].mean()


def validate(student: Student, spoiler: Spoiler, corpus: Path) -> str:
    """Picture against picture among the people withheld for tuning, clean and spoiled."""
    with np.load(corpus) as stored:
        chosen = (stored["role"] == Role.TUNE) & (stored["source"] != Source.UTKFACE)
        tiles, person = stored["tiles"][chosen], stored["person"][chosen]
    student.eval()
    with torch.no_grad(), torch.random.fork_rng():
        torch.manual_seed(0)
        faces = torch.tensor(faces_of(tiles)).float()[:, None], spoiler(torch.tensor(tiles))
        clean, spoiled = (torch.cat([student.unit_maps(b) for b in f.split(BATCH)]) for f in faces)
    student.train()
    same = person[:, None] == person
    genuine, impostor = same & ~np.eye(len(same), dtype=bool), ~same[::8]
    curves = {
        name: ErrorCurve.of(scores[genuine], scores[::8][impostor])
        for name, maps in (("clean", clean), ("spoiled", spoiled))
        for scores in [(clean @ maps.T).numpy()]
    }
    return ", ".join(f"{name} EER {c.eer:.2f} VR {c.vr:.1f}" for name, c in curves.items())


def train(work: Path, checkpoint: Path, recipe: Recipe, start: Path | None = None) -> None:
    """Train up to ``recipe.steps``, from ``checkpoint`` if it exists, or else from ``start``."""
    torch.manual_seed(0)
    student, spoiler, lessons = Student(), Spoiler(), Lessons(work / "lessons.npz", recipe)
    named = dict(student.named_parameters())
    kernels = [named.pop(name) for name in list(named) if "kernel" in name and "stem" not in name]
    optimisers = {
        0.02: torch.optim.Muon(kernels, weight_decay=0.02),
        0.002: torch.optim.AdamW(named.values(), betas=(0.9, 0.99), weight_decay=0.01),
    }
    parts: list[nn.Module | torch.optim.Optimizer] = [student, *optimisers.values()]
    done, mean_cosine = 0, 0.0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    elif start:
        batch = lessons.draw(16 * BATCH)
        revive(student, start, spoiler(lessons.tiles[batch], recipe.spoil), lessons.targets[batch])
    for step in range(done + 1, recipe.steps + 1):
        torch.manual_seed(step)
        pace = min(1, step / 100, (recipe.steps + 1 - step) / (recipe.steps - recipe.decay_from))
        batch = lessons.crowds()
        maps = student.unit_maps(spoiler(lessons.tiles[batch], recipe.spoil))
        guesses = student.embed(maps)
        cosine = (guesses * lessons.targets[batch]).sum(1).mean()
        contrast = lessons.contrast(guesses, batch) if recipe.contrast else 0
        crowding = lessons.crowding(maps, batch)
        (recipe.contrast * contrast + recipe.crowding * crowding - cosine).backward()
        for rate, optimiser in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
            optimiser.zero_grad()
        mean_cosine += (cosine.item() - mean_cosine) / min(step - done, 100)
        if step % 100 == 0 or step == recipe.steps:
            torch.save([step, *(part.state_dict() for part in parts)], f"{checkpoint}.part")
            Path(f"{checkpoint}.part").replace(checkpoint)
            print(f"step {step}: cosine {mean_cosine:.4f}", file=sys.stderr)
        if step % 2000 == 0 or step == recipe.steps:
            print(
                f"step {step}: {validate(student, spoiler, work / 'corpus.npz')}", file=sys.stderr
            )
