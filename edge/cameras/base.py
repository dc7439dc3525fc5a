"""What every camera offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edge.arrays import Floats, Picture


@dataclass(frozen=True, eq=False)
class Frame:
    picture: Picture
    time: float
    """When it was captured, in seconds on a monotonic clock."""
    large: Picture | None = None
    """The same moment with more pixels, from a camera that has lately been told of a face."""
    on_face: Callable[["Frame", Floats], None] | None = None

    def attend(self, box: Floats) -> None:
        """Tell the camera of the face at x, y, width, height, so that later frames suit it."""
        if self.on_face:
            self.on_face(self, box)

    def close_up(self, points: Floats) -> tuple[Picture, Floats]:
        """The most detailed picture, and where these points of ``picture`` lie in it."""
        if self.large is None:
            return self.picture, points
        scale = np.divide(self.large.shape[1::-1], self.picture.shape[1::-1])
        return self.large, ((points + 0.5) * scale - 0.5).astype(np.float32)


class Camera(Protocol):
    def newest(self, timeout: float) -> Frame | None:
        """The latest frame not yet handed over, waiting at most ``timeout`` seconds for one."""

    @property
    def health(self) -> str:
        """``ok``, ``starting``, ``ended`` after a replay, or a line that names the fault."""

    def close(self) -> None:
        """Return within two seconds, whatever the device does. May be called again."""
