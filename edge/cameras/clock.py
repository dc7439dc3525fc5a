"""When a frame was really taken, given that it may have waited in a buffer or on a network."""

import math

_DRIFT = 0.002
"""How much slower than ours a camera's clock may run, in seconds a second."""
_LATE, _LATE_FOR = 0.4, 3.0
"""Seconds. A stream whose every frame is this late for this long will not catch up."""


class StreamClock:
    """Maps a stream's own stamps to our monotonic clock, taking its quickest frame as instant.

    A delay that every frame shares, such as the camera's encoder, cannot be seen from here.
    """

    def __init__(self) -> None:
        self._offset = math.inf
        self._stamp = math.inf
        self._arrival = self._on_time = 0.0

    def captured(self, stamp: float, arrival: float) -> float:
        """The time of capture: never after ``arrival``."""
        if stamp > self._stamp:
            self._offset = min(self._offset + _DRIFT * (arrival - self._arrival), arrival - stamp)
            captured = min(stamp + self._offset, arrival)
        else:  # the first frame, or a source whose stamps restart or never move
            self._offset, captured = arrival - stamp, arrival
        self._stamp, self._arrival = stamp, arrival
        if arrival - captured < _LATE:
            self._on_time = arrival
        return captured

    @property
    def fallen_behind(self) -> bool:
        return self._arrival - self._on_time > _LATE_FOR
