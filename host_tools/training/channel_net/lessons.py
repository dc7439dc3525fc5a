"""What the teacher says of each training face, and of new faces blended from them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Picture
from edge.faces.detect import FaceFinder
from edge.filters.channels import unit
from edge.runtime import open_graph
from host_tools.training.channel_net.corpus import TILE, UNKNOWN, Corpus, Role, read_corpus

SAME_PERSON = 0.55
"""The teacher's cosine above which two unlabelled faces are taken for one person."""
BLENDS = 250_000


def teach(teacher: bytes, tiles: Picture) -> Floats:
    """The Intel network's unit embedding of each tile."""
    graph = open_graph(teacher, "teacher")
    name = graph.get_inputs()[0].name

    def embed(tile: Picture) -> Floats:
        crop = cv2.resize(tile[:74, 3:77], (128, 128), interpolation=cv2.INTER_CUBIC)
        blob = np.broadcast_to(crop, (1, 3, 128, 128)).astype(np.float32, order="C")
        return np.array(graph.run(None, {name: blob})[0]).ravel()

    with ThreadPoolExecutor(2) as pool:
        return unit(np.array(list(pool.map(embed, tiles))))


def guess_groups(corpus: Corpus, embeddings: Floats) -> NDArray[np.int64]:
    """UTKFace's labels, extended to the other faces by a ridge classifier (model-labelled)."""
    known = (corpus.group != UNKNOWN) & (corpus.role == Role.TRAIN)
    x = embeddings[known]
    weights = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ np.eye(10)[corpus.group[known]])
    return np.where(corpus.group == UNKNOWN, (embeddings @ weights).argmax(1), corpus.group)


def _smooth_noise(rng: np.random.Generator, cells: int) -> Floats:
    """A smooth random field that is its own mirror image, as a face nearly is."""
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    coarse = (coarse + coarse[:, ::-1]) * 0.7
    return np.asarray(cv2.resize(coarse, (TILE, TILE), interpolation=cv2.INTER_CUBIC), np.float32)


def blend(first: Picture, second: Picture, rng: np.random.Generator) -> Picture:
    """A face of nobody: parts of two faces, reshaped a little."""
    a, b = np.log(first + np.float32(8)), np.log(second + np.float32(8))
    b = b + cv2.GaussianBlur(a - b, (0, 0), 7)  # the second face under the first one's light
    share = np.clip(0.5 + 0.9 * _smooth_noise(rng, 5), 0, 1)
    mixed = np.exp(share * a + (1 - share) * b) - 8
    y, x = np.mgrid[:TILE, :TILE].astype(np.float32)
    outward = np.tanh((x - TILE / 2) / 10)
    moved = (x + 0.6 * outward * _smooth_noise(rng, 6), y + 0.6 * _smooth_noise(rng, 6))
    reshaped = cv2.remap(mixed, *moved, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(np.clip(reshaped + 0.5, 0, 255), np.uint8)


def _blends(tiles: Picture, groups: NDArray[np.int64]) -> Picture:
    """Blends within a group, of faces posed alike. Small groups get more than their share."""
    rng = np.random.default_rng(0)
    looks = np.array([cv2.resize(t[26:70, 18:62], (11, 11), interpolation=3) for t in tiles], "f")
    looks = looks.reshape(len(tiles), -1)
    looks = unit(looks - looks.mean(1, keepdims=True) + 1e-3)
    members = [np.flatnonzero(groups == group) for group in range(8)]
    made = []
    for group in rng.choice(8, BLENDS, p=np.array([3, 2, 2, 2, 4, 3, 2, 2]) / 20):
        first, *others = rng.choice(members[group], 25)
        second = others[int((looks[others] @ looks[first]).argmax())]
        made.append(blend(tiles[first], tiles[second], rng))
    return np.array(made)


def prepare(train: Path, yunet: bytes, teacher: bytes, work: Path) -> None:
    """Write ``corpus.npz`` and ``lessons.npz`` into ``work``."""
    corpus = read_corpus(train, FaceFinder(yunet))
    embeddings = teach(teacher, corpus.tiles)
    np.savez(work / "corpus.npz", embeddings=embeddings, **asdict(corpus))
    kept = corpus.role == Role.TRAIN
    groups = guess_groups(corpus, embeddings)[kept]
    blends = _blends(corpus.tiles[kept], groups)
    np.savez(
        work / "lessons.npz",
        tiles=np.concatenate([corpus.tiles[kept], blends]),
        embeddings=np.concatenate([embeddings[kept], teach(teacher, blends)]),
        person=np.r_[corpus.person[kept], np.full(len(blends), UNKNOWN)],
        group=np.r_[groups, np.full(len(blends), UNKNOWN)],
    )
