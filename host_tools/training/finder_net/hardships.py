"""What a door does to a face that a press photographer would not: pose, light, cover, noise."""

import cv2
import numpy as np

from edge.arrays import Floats
from edge.faces.detect_graph import Face
from host_tools.training.finder_net.labels import SIDE

_AXIS = np.arange(SIDE, dtype=np.float32)
_GRID = np.stack(np.meshgrid(_AXIS, _AXIS))
_NOISE = np.random.default_rng(0).standard_normal((512, 512), dtype=np.float32)
_SMOOTH_NOISE = cv2.resize(_NOISE[:20, :20], (512, 512), interpolation=cv2.INTER_CUBIC).astype("f")


def _patch(field: Floats, side: int, rng: np.random.Generator) -> Floats:
    x, y = (int(rng.random() * (len(field) - side)) for _ in range(2))
    return field[y : y + side, x : x + side]


def _bump(centre: Floats, width: float, height: float, power: int = 2) -> Floats:
    across, down = ((_AXIS - centre[0]) / width) ** 2, ((_AXIS - centre[1]) / height) ** 2
    return np.outer(np.exp(-(down ** (power // 2))), np.exp(-(across ** (power // 2))))


def relief(face: Face) -> Floats:
    """A rough depth map, in pixels towards the camera: a dome, and a nose on it."""
    size = face.size
    dome = _bump(face.centre, 0.5 * size, 0.7 * size)
    return 0.45 * size * dome + 0.13 * size * _bump(face.points[2], 0.11 * size, 0.17 * size)


def turn(picture: Floats, face: Face, rng: np.random.Generator) -> tuple[Floats, Face]:
    """The head as if seen from a little further to one side, above or below."""
    depth = relief(face)
    direction = rng.uniform(-0.3, 0.3, 2).astype(np.float32)
    x, y = _GRID - direction[:, None, None] * depth
    turned = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    points = face.points
    for _ in range(4):  # the map runs from new places to old, so the points are found by iteration
        x, y = np.clip(points + 0.5, 0, SIDE - 1).astype(int).T
        points = face.points + depth[y, x, None] * direction
    box = face.box.copy()
    box[:2] += 0.55 * (points - face.points).mean(0)
    return np.asarray(turned), Face(box, points, face.confidence)


def light_from_one_side(picture: Floats, face: Face, rng: np.random.Generator) -> Floats:
    depth = relief(face)
    slope = cv2.Sobel(depth, -1, 1, 0, scale=rng.normal(0, 0.35))
    slope = slope + cv2.Sobel(depth, -1, 0, 1, scale=rng.normal(0, 0.2))
    ambient = rng.uniform(0.06, 0.6)
    return np.asarray(picture * (ambient + (1.2 - ambient) * (0.5 + 0.5 * np.tanh(slope + 0.3))))


def darken(picture: Floats, face: Face, rng: np.random.Generator) -> Floats:
    """Darker skin, or a bright doorway behind the head. Highlights dim less than the rest."""
    head = _bump(face.centre, 0.55 * face.size, 0.8 * face.size, power=4)
    dark = picture * (picture * (rng.uniform(0, 0.5) / 255) + rng.uniform(0.1, 0.5))
    return np.asarray(dark * head + (picture + rng.uniform(0, 120)) * (1 - head))


def add_glasses(picture: Floats, face: Face, rng: np.random.Generator) -> Floats:
    drawn, eyes = picture.copy(), face.points[:2] + rng.normal(0, 1, 2)
    span = float(np.linalg.norm(eyes[1] - eyes[0]))
    extent = (span * rng.uniform(0.75, 0.95), face.size * rng.uniform(0.17, 0.3))
    lens, rim, line = rng.uniform(0, 255), 220 * rng.random() ** 3, int(rng.integers(1, 3))
    for eye in eyes.tolist():
        cv2.ellipse(drawn, (eye, extent, 0), lens, -1)
    drawn += (picture - drawn) * (1 - 0.85 * rng.random() ** 2)
    for eye in eyes.tolist():
        cv2.ellipse(drawn, (eye, extent, 0), rim, line)
    bridge = (np.array([[0.6, 0.4], [0.4, 0.6]]) @ eyes).astype(int).tolist()
    cv2.line(drawn, bridge[0], bridge[1], rim, line)
    return drawn


def cover(picture: Floats, face: Face, rng: np.random.Generator) -> Floats:
    """Something in front of a part of the face: a hand, a scarf, a mask or the peak of a cap."""
    angle = rng.uniform(0, 2 * np.pi)
    place = face.centre + face.box[2:] * rng.uniform(0.25, 0.55) * [np.cos(angle), np.sin(angle)]
    extent = face.size * rng.uniform([0.2, 0.3], [0.5, 1.0])
    covered = picture.copy()
    cv2.ellipse(
        covered, (place.tolist(), extent.tolist(), np.degrees(angle)), rng.uniform(0, 220), -1
    )
    return covered


def photograph(scene: Floats, rng: np.random.Generator) -> Floats:
    """A square scene through a cheap camera: shading, blur, exposure, haze and noise."""
    side = len(scene)
    if rng.random() < 0.5:
        scene = scene * np.exp(_patch(_SMOOTH_NOISE, side, rng) * rng.uniform(0, 0.35))
    if rng.random() < 0.3:
        across, down = rng.uniform(0.3, 1.8, 2)
        scene = np.asarray(cv2.GaussianBlur(scene, (7, 7), across, sigmaY=down))
    gain = np.exp(rng.uniform(-2.2, 0.7) if rng.random() < 0.3 else rng.normal(0.05, 0.2))
    haze = rng.uniform(0, 0.5) if rng.random() < 0.25 else 0.0
    curved = cv2.pow(np.maximum(scene, 0.1) / 255, float(np.exp(rng.normal(0, 0.3))))
    exposed = curved * float(255 * gain * (1 - haze)) + float(220 * haze * min(gain, 1))
    noise = _patch(_NOISE, side, rng) * float(8 * rng.random() ** 3 * min(gain + 0.3, 1))
    return np.asarray(np.rint(np.clip(exposed + noise, 0, 255)), np.float32)
