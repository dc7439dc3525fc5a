"""Pictures with no face in them: drawn clutter, and portraits with their faces painted out."""

import string

import cv2
import numpy as np

from edge.arrays import Picture
from host_tools.training.finder_net.labels import SIDE, Portraits

BACKDROP = 256


def _draw_something(canvas: Picture, rng: np.random.Generator) -> None:
    x, y = rng.integers(0, len(canvas), 2).tolist()
    width, height = (np.exp(rng.uniform(0.7, 4.2) + rng.normal(0, 0.5, 2)) + 1).astype(int).tolist()
    shade, line = int(rng.integers(256)), int(rng.choice([-1, -1, 1, 2, 4]))
    match rng.integers(6):
        case 0:
            cv2.ellipse(canvas, (x, y), (width, height), rng.uniform(0, 180), 0, 360, shade, line)
        case 1 | 2:
            cv2.rectangle(canvas, (x - width, y - height), (x + width, y + height), shade, line)
        case 3:
            end = rng.integers(0, len(canvas), 2).tolist()
            cv2.line(canvas, (x, y), end, shade, abs(line), cv2.LINE_AA)
        case 4:
            text = "".join(rng.choice(list(string.ascii_letters + string.digits), 6))
            cv2.putText(canvas, text, (x - 30, y), 0, rng.uniform(0.3, 2), shade, abs(line))
        case _:
            for at in range(x - width, x + width, int(rng.integers(4, 24))):
                cv2.line(canvas, (at, y - height), (at, y + height), shade, abs(line))


def clutter(rng: np.random.Generator) -> Picture:
    """Shapes, lines, lettering and railings, under noise of every scale."""
    canvas = np.full((BACKDROP, BACKDROP), rng.integers(256), np.uint8)
    for _ in range(int(np.exp(rng.uniform(1.5, 5.5)))):
        _draw_something(canvas, rng)
    scene = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.5, 1.5)) * rng.uniform(0.3, 1)
    roughness = 28 * rng.random() ** 2
    for cells in (4, 10, 24, 60, 128):
        noise = rng.normal(0, roughness * rng.random(), (cells, cells))
        scene = scene + cv2.resize(noise, canvas.shape, interpolation=cv2.INTER_CUBIC)
    return np.asarray(np.clip(scene + rng.uniform(0, 50), 0, 255), np.uint8)


def _faceless(portraits: Portraits, index: int, filler: Picture) -> tuple[Picture, Picture]:
    """A portrait whose faces are covered by ``filler``, and a mask of the faces."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for x, y, width, height in (portraits.boxes[index], *portraits.others[index]):
        cv2.ellipse(mask, ((x + width / 2, y + height / 2), (width * 1.1, height), 0), 255, -1)
    share = cv2.blur(mask, (7, 7)) / 255
    return (portraits.pictures[index] * (1 - share) + filler * share).astype(np.uint8), mask


def collage(portraits: Portraits, rng: np.random.Generator) -> Picture:
    """Hair, hands, clothes and surroundings from many portraits, at any angle and scale."""
    canvas = clutter(rng)
    for index in rng.integers(len(portraits.pictures), size=rng.integers(4, 20)):
        picture, faces = _faceless(portraits, index, canvas[:SIDE, :SIDE])
        angle = rng.uniform(0, 360) if rng.random() < 0.5 else rng.normal(0, 8)
        matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), angle, np.exp(rng.uniform(-1, 0.8)))
        matrix[:, 2] = matrix[:, 2] + rng.uniform(0, BACKDROP, 2) - SIDE / 2
        kept = (picture > 6) & ((faces == 0) | (rng.random() < 0.3))
        share = cv2.blur(cv2.warpAffine(kept.astype(np.float32), matrix, canvas.shape), (3, 3))
        piece = cv2.warpAffine(picture, matrix, canvas.shape)
        canvas = (canvas * (1 - share) + piece * share).astype(np.uint8)
    return canvas


def make_backdrops(portraits: Portraits, count: int) -> Picture:
    """(count, BACKDROP, BACKDROP)."""
    rng = np.random.default_rng(0)
    return np.array([collage(portraits, rng) if i % 3 else clutter(rng) for i in range(count)])
