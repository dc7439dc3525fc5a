"""Drawn props for augmentation, in a tile's coordinates: a head's shape, its light, glasses."""

import cv2
import numpy as np

from edge.arrays import Floats
from host_tools.training.channel_net.corpus import TILE, TILE_POINTS

_Y, _X = np.mgrid[:TILE, :TILE].astype(np.float32)


def _bump(x: float, y: float, width: float, height: float) -> Floats:
    return np.asarray(np.exp(-(((_X - x) / width) ** 2) - ((_Y - y) / height) ** 2), np.float32)


def head_depth(nose: float = 1.0, sockets: float = 1.0) -> Floats:
    """How far each pixel of an average head stands toward the camera, in pixels."""
    oval = np.sqrt(np.clip(1 - ((_X - 40) / 29) ** 2 - ((_Y - 40) / 44) ** 2, 0.02, 1))
    ridge = 7 * _bump(40, 46, 4.5, 4.5) + 4 * _bump(40, 39, 3, 7)
    hollows = _bump(29, 34.5, 7, 4) + _bump(51, 34.5, 7, 4)
    depth = 24 * oval + nose * ridge - 3 * sockets * hollows + 2 * _bump(40, 60, 9, 4)
    return np.asarray(cv2.GaussianBlur(depth.astype(np.float32), (0, 0), 1), np.float32)


def lighting(rng: np.random.Generator) -> Floats:
    """What one lamp from any side, with cast shadows and some fill, multiplies a face by."""
    depth = head_depth(rng.uniform(0.6, 1.3), rng.uniform(0.3, 1.3))
    around, tilt = rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 1.5)
    dx, dy = np.cos(around), np.sin(around)
    slope_y, slope_x = np.gradient(depth)
    facing = np.cos(tilt) - np.sin(tilt) * (dx * slope_x + dy * slope_y)
    lit = np.clip(facing / np.sqrt(1 + slope_x**2 + slope_y**2), 0, 1)
    blocked = np.zeros_like(depth)
    for step in range(2, 16, 2):
        ahead = cv2.remap(depth, _X + float(dx * step), _Y + float(dy * step), cv2.INTER_LINEAR)
        blocked = np.maximum(blocked, ahead - depth - step / np.tan(tilt))
    lit = cv2.GaussianBlur(lit * np.clip(1 - blocked, 0, 1), (0, 0), rng.uniform(0.7, 3))
    light = (lit + np.exp(rng.uniform(-3.8, -0.3))) ** rng.uniform(0.45, 0.8)
    return np.asarray(light / np.percentile(light[24:68, 22:58], 85), np.float32)


def glasses(rng: np.random.Generator) -> Floats:
    """(2, TILE, TILE): how much of each pixel a pair of glasses hides, and with what grey."""
    width, height, squareness = rng.uniform(8.5, 11), rng.uniform(4.5, 8), rng.uniform(2, 5)
    y, apart = TILE_POINTS[0, 1] + rng.uniform(-0.5, 3), rng.uniform(11.5, 13)
    x = np.abs(_X - 40 - rng.normal(0, 0.7))
    radius = np.abs((x - apart) / width) ** squareness + np.abs((_Y - y) / height) ** squareness
    outside = (radius ** (1 / squareness) - 1) * height
    thickness = rng.uniform(0.35, 1.2)
    bars = np.exp(-(((_Y - y + height / 3) / thickness) ** 2)) * (outside > 0) * (x < 27)
    frame = np.maximum(np.exp(-((outside / thickness) ** 2)), bars) * rng.uniform(0.5, 1)
    spot = (rng.normal(0, 4), y + rng.normal(0, 3), *rng.uniform(1, 5, 2))
    glare = sum(_bump(40 + side * apart + spot[0], *spot[1:]) for side in (-1, 1))
    lens = np.clip(glare * rng.uniform(-0.8, 1), 0, 1) * (outside < 0)
    shade = rng.uniform(5, 60) if rng.random() < 0.8 else rng.uniform(60, 220)
    return np.array([np.maximum(frame, lens), np.where(frame > lens, shade, 235)], np.float32)


def blur(rng: np.random.Generator) -> Floats:
    """A 7x7 kernel: out of focus, smeared by motion, or sharpened by the camera."""
    y, x = np.mgrid[-3:4, -3:4]
    angle, across = rng.uniform(0, np.pi), rng.uniform(0.4, 1.1)
    along = across * rng.choice([1, rng.uniform(1, 2)])
    u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.exp(-((u / along) ** 2 + (v / across) ** 2) / 2)
    kernel /= kernel.sum()
    if rng.random() < 0.3:
        amount = rng.uniform(0.3, 1.2)
        kernel *= -amount
        kernel[3, 3] += 1 + amount
    return np.asarray(kernel, np.float32)
