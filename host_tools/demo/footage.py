"""Frames for the demo's door: ORL photos, shown one visitor at a time."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from edge.access.visit import ABSENT_SECONDS
from edge.cameras.replay import FOLDER_FPS
from host_tools.site.photos import read_photo

_SHOWN_FRAMES = 6
_EMPTY_FRAMES = int(ABSENT_SECONDS * FOLDER_FPS) + 4
SECONDS_EACH = (_SHOWN_FRAMES + _EMPTY_FRAMES) / FOLDER_FPS


def film(photos: Sequence[Path], out: Path) -> None:
    """Write 640x480 frames into ``out``: each photo for a moment, then an empty doorway."""
    out.mkdir(parents=True)
    empty = np.full((480, 640), 60, np.uint8)
    frames = [empty]
    for photo in photos:
        head = cv2.resize(read_photo(photo), (184, 224), interpolation=cv2.INTER_CUBIC)
        scene = empty.copy()
        scene[128:352, 228:412] = head
        frames += [scene] * _SHOWN_FRAMES + [empty] * _EMPTY_FRAMES
    for number, frame in enumerate(frames):
        cv2.imencode(".png", frame)[1].tofile(out / f"{number:04}.png")
