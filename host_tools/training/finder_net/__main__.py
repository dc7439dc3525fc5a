"""Train the built-in face finder on one core, and export it. Run it again to resume."""

import argparse
import logging
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import torch

from edge.errors import MacegateError
from host_tools.training.finder_net.backdrops import make_backdrops
from host_tools.training.finder_net.export import export_checkpoint
from host_tools.training.finder_net.labels import Portraits, read_portraits
from host_tools.training.finder_net.scenes import Scenes
from host_tools.training.finder_net.train import train
from host_tools.training.quantise import quantise

HELD_OUT = 0.04
"""The share of the portraits, from the end of the alphabet, that is kept for checks."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m host_tools.training.finder_net", None, __doc__)
    for name, meaning in {
        "--portraits": "funnelled LFW pictures, with a folder for each person",
        "--yunet": "YuNet, with a free height and width",
        "--work": "a folder for the labels and the checkpoint",
        "--out": "the ONNX file to write",
    }.items():
        parser.add_argument(name, type=Path, required=True, help=meaning)
    parser.add_argument("--steps", type=int, default=44_000, help="batches of 64 scenes")
    parser.add_argument("--backdrops", type=int, default=10_000, help="faceless pictures to make")
    return parser


def _training_portraits(folder: Path, yunet: Path, cache: Path) -> Portraits:
    if not cache.exists():
        np.savez(cache, **asdict(read_portraits(folder, yunet.read_bytes())))
    with np.load(cache) as saved:
        kept = round(len(saved["boxes"]) * (1 - HELD_OUT))
        return Portraits(**{name: column[:kept] for name, column in saved.items()})


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    checkpoint = options.work / "finder.pt"
    try:
        options.work.mkdir(parents=True, exist_ok=True)
        labels = options.work / "portraits.npz"
        portraits = _training_portraits(options.portraits, options.yunet, labels)
        backdrops = make_backdrops(portraits, options.backdrops)
        train(portraits, backdrops, checkpoint, options.steps)
        scenes = Scenes(portraits, backdrops, seed=0)
        samples = (scenes.draw()[0][None] for _ in range(256))
        options.out.write_bytes(quantise(export_checkpoint(checkpoint), samples))
    except (MacegateError, OSError) as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
