"""``python -m host_tools.training.channel_net``: the steps that make the built-in channels."""

from pathlib import Path

import torch
import typer

from host_tools.training.channel_net import lessons, shipped
from host_tools.training.channel_net.augment import Spoiler
from host_tools.training.channel_net.export import export
from host_tools.training.channel_net.train import BATCH, Lessons, Recipe, train
from host_tools.training.kit import Kit
from host_tools.training.model_files import channel_files

app = typer.Typer(no_args_is_help=True, add_completion=False)


@app.command()
def prepare(sets: Path, yunet: Path, teacher: Path, work: Path) -> None:
    """Register the faces in SETS, ask the TEACHER about each, and keep the answers in WORK."""
    work.mkdir(parents=True, exist_ok=True)
    lessons.prepare(sets, yunet.read_bytes(), teacher.read_bytes(), work)


@app.command("train")
def train_command(
    work: Path,
    checkpoint: Path,
    steps: int = typer.Option(),
    decay_from: int = typer.Option(),
    contrast: float = Recipe.contrast,
    crowding: float = Recipe.crowding,
    pooling: float = Recipe.pooling,
    spoil: float = Recipe.spoil,
    blends: float = Recipe.blends,
    start: Path | None = None,
) -> None:
    """Go on from CHECKPOINT if it exists; else begin afresh, or from the ONNX file --start."""
    recipe = Recipe(steps, decay_from, contrast, crowding, pooling, spoil, blends)
    train(work, checkpoint, recipe, start)


@app.command("export")
def export_command(work: Path, checkpoint: Path, out: Path) -> None:
    """Write CHECKPOINT as an ONNX file."""
    torch.manual_seed(0)
    taught = Lessons(work / "lessons.npz", Recipe(steps=0, decay_from=0))
    out.write_bytes(export(checkpoint, Spoiler()(taught.tiles[taught.draw(BATCH)], Recipe.spoil)))


@app.command()
def calibrate(work: Path, channels: str, out: Path) -> None:
    """Measure how strangers score with CHANNELS: learned, pixels or a file."""
    out.write_bytes(shipped.calibrate(work, Kit(channel_files(channels).get).channels).to_bytes())


app()
