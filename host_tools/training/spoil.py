"""What spoils a correlation plane at a door, done to a face that has been found."""

from collections.abc import Iterable
from enum import StrEnum

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.filters.channels import Channels

Sighting = tuple[Picture, Floats]
"""A picture, and the five points of the face in it."""


def maps_of(sightings: Iterable[Sighting], channels: Channels) -> Floats:
    return np.array([channels.maps(*sighting) for sighting in sightings])


class Spoil(StrEnum):
    CLEAN = "clean"
    MOUTH = "mouth covered"
    EYES = "eyes covered"
    SIDE_LIGHT = "side light"
    SHIFTED = "shifted"


def spoil(sighting: Sighting, how: Spoil, rng: np.random.Generator) -> Sighting:
    picture, points = sighting
    eyes = points[1] - points[0]
    apart = float(np.hypot(*eyes))
    match how:
        case Spoil.MOUTH | Spoil.EYES:
            pair, half = (points[3:], (0.7, 0.35)) if how is Spoil.MOUTH else (points[:2], (1, 0.2))
            centre = pair.mean(0) + rng.normal(0, 0.04 * apart, 2)
            tilt = float(np.degrees(np.arctan2(eyes[1], eyes[0])))
            oval = centre.tolist(), (2 * half[0] * apart, 2 * half[1] * apart), tilt
            grey = (rng.uniform(20, 220),) * 3
            picture = np.asarray(cv2.ellipse(picture.copy(), oval, grey, cv2.FILLED))
        case Spoil.SIDE_LIGHT:
            across = (np.arange(picture.shape[1]) - points[2, 0]) / apart * rng.choice([-1, 1])
            light = 0.6 + 0.45 * np.tanh(4 * across)
            lit = picture * light.reshape(-1, *[1] * (picture.ndim - 2))
            picture = lit.clip(0, 255).astype(np.uint8)
        case Spoil.SHIFTED:  # by 3 pixels of the registered face
            angle = rng.uniform(0, 2 * np.pi)
            points = points + (0.13 * apart * np.array([np.cos(angle), np.sin(angle)])).astype("f")
    return picture, points
