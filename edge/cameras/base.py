"""What every camera offers."""

from dataclasses import dataclass
from typing import Protocol

from edge.arrays import Picture


@dataclass(frozen=True, eq=False)
class Frame:
    picture: Picture
    time: float
    """When it was captured, in seconds on a monotonic clock."""


class Camera(Protocol):
    def newest(self, timeout: float) -> Frame | None:
        """The latest frame not yet handed over, waiting at most ``timeout`` seconds for one."""

    @property
    def health(self) -> str:
        """``ok``, ``starting``, ``ended`` after a replay, or a line that names the fault."""

    def close(self) -> None:
        """Return within two seconds, whatever the device does. May be called again."""
