"""The training faces as 80x80 grey tiles, each with its identity, group and role."""

import zlib
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Picture
from edge.faces.detect import FaceFinder
from edge.faces.register import FACE_POINTS, register, to_grey

TILE = 80
FACE_CORNER = (8, 10)
"""(x, y) in a tile of the 64x64 face."""
TILE_POINTS = FACE_POINTS + np.array(FACE_CORNER, np.float32)
GROUPS = ("white", "black", "asian", "indian", "other")
UNKNOWN = -1
_Pixel = TypeVar("_Pixel", np.uint8, np.float32)


class Source(IntEnum):
    CELEBA = 0
    LFW = 1
    UTKFACE = 2


class Role(IntEnum):
    TRAIN = 0
    TUNE = 1
    """Withheld: compares recipes, gives the cohort, and sets thresholds."""
    CHECK = 2
    """Withheld: only ever reported on."""


@dataclass(frozen=True)
class Corpus:
    tiles: Picture
    source: NDArray[np.int64]
    person: NDArray[np.int64]
    """UTKFace has no identities: each of its tiles has a number of its own."""
    group: NDArray[np.int64]
    """UTKFace's label, as twice the index in ``GROUPS``, plus one for women; else UNKNOWN."""
    role: NDArray[np.int64]


# The share of each source's people who get each of the withheld roles.
_WITHHELD = {Source.CELEBA: (0.06, 0.05), Source.LFW: (0.2, 0.16), Source.UTKFACE: (0.16, 0.16)}


def _role(source: Source, name: str) -> Role:
    draw = np.random.default_rng(zlib.crc32(f"{source.name}/{name}".encode())).random()
    tune, check = _WITHHELD[source]
    return Role.TUNE if draw < tune else Role.CHECK if draw < tune + check else Role.TRAIN


def _sheets(folder: Path) -> Picture:
    sheets = np.array([cv2.imread(str(p), 0) for p in sorted(folder.glob("sheet_*.webp"))])
    return sheets.reshape(-1, 32, TILE, 32, TILE).swapaxes(2, 3).reshape(-1, TILE, TILE)


def _lfw(folder: Path, finder: FaceFinder) -> tuple[Picture, list[str]]:
    tiles, names = [], []
    for path in sorted(folder.glob("*/*.webp")):
        picture = np.asarray(cv2.imread(str(path)))
        centre = np.array(picture.shape[1::-1]) / 2
        if faces := finder.scan(picture):
            face = min(faces, key=lambda f: np.hypot(*(f.points.mean(0) - centre)))
            tiles.append(to_grey(register(picture, face.points, TILE_POINTS, TILE)))
            names.append(path.parent.name)
    return np.array(tiles), names


def read_corpus(train: Path, finder: FaceFinder) -> Corpus:
    """Read ``celeba``, ``lfw`` and ``utkface`` under ``train``."""
    lfw_tiles, lfw_names = _lfw(train / "lfw", finder)
    labels = [line.split() for line in (train / "utkface/labels.txt").read_text().splitlines()]
    names = {
        Source.CELEBA: (train / "celeba/people.txt").read_text().split(),
        Source.LFW: lfw_names,
        Source.UTKFACE: [str(i) for i in range(len(labels))],
    }
    people = [(source, name) for source in Source for name in names[source]]
    groups = [2 * GROUPS.index(group) + (sex == "f") for _, sex, group in labels]
    return Corpus(
        tiles=np.concatenate([_sheets(train / "celeba"), lfw_tiles, _sheets(train / "utkface")]),
        source=np.array([source for source, _ in people]),
        person=np.unique([f"{source}/{name}" for source, name in people], return_inverse=True)[1],
        group=np.array([UNKNOWN] * (len(people) - len(groups)) + groups),
        role=np.array([_role(*person) for person in people]),
    )


def faces_of(tiles: NDArray[_Pixel]) -> NDArray[_Pixel]:
    x, y = FACE_CORNER
    return tiles[..., y : y + 64, x : x + 64]
