"""Frames for the demo's door: photos, shown one visitor at a time."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from edge.access.visit import ABSENT_SECONDS
from edge.arrays import Picture
from edge.cameras.replay import FOLDER_FPS
from host_tools.site.photos import read_photo

_SHOWN_FRAMES = 6
_EMPTY_FRAMES = int(ABSENT_SECONDS * FOLDER_FPS) + 4
SECONDS_EACH = (_SHOWN_FRAMES + _EMPTY_FRAMES) / FOLDER_FPS
DOORWAY = np.full((480, 640), 60, np.uint8)


def in_doorway(
    head: Picture, zoom: float = 2, left: int = 228, scene: Picture = DOORWAY
) -> Picture:
    """A camera frame that shows a small grey photo."""
    head = np.asarray(cv2.resize(head, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
    frame, top = scene.copy(), (len(scene) - len(head)) // 2
    frame[top : top + len(head), left : left + head.shape[1]] = head
    return frame


def write_frames(scenes: Sequence[Picture], out: Path) -> None:
    """Each scene for a moment, with an empty doorway in between."""
    out.mkdir(parents=True)
    frames = [DOORWAY]
    for scene in scenes:
        frames += [scene] * _SHOWN_FRAMES + [DOORWAY] * _EMPTY_FRAMES
    for number, frame in enumerate(frames):
        cv2.imencode(".png", frame)[1].tofile(out / f"{number:04}.png")


def film(photos: Sequence[Path], out: Path) -> None:
    write_frames([in_doorway(read_photo(photo)) for photo in photos], out)
