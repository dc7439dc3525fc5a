"""The capture thread behind every camera: it keeps the newest frame, and reopens after a fault."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TypeAlias, cast

import cv2

from edge.arrays import Picture
from edge.cameras.base import Frame
from edge.errors import MacegateError

Frames: TypeAlias = Generator[Frame, None, None]
Stream: TypeAlias = Callable[[threading.Event], Frames]
"""Opens a source, yields its frames as they come, and lets go of it when closed.

It raises on a fault, and returns only at the end of a replay or once the event is set.
"""

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_MOST_READERS = 4
"""A reader that hangs in a driver cannot be killed, so no more than this many are ever alive."""
_CLOSE_SECONDS = 1.5


@dataclass(frozen=True, kw_only=True)
class Patience:
    """Seconds."""

    stall: float = 4
    """Without a frame, until ``health`` says so."""
    hang: float = 20
    """Without a frame or an error, until the reader is left behind and another is started."""
    retry: float = 1
    """From a fault to the next try."""


class ThreadedCamera:
    """A ``Camera`` over a ``Stream``. No call of the device's runs on the caller's thread."""

    def __init__(self, stream: Stream, *, name: str, rotation: int, patience: Patience) -> None:
        self._stream, self._name = stream, name
        self._rotation, self._patience = rotation, patience
        self._changed = threading.Condition()
        self._waiting: Frame | None = None
        self._state = "starting"
        self._last_frame = time.monotonic()
        self._closed = threading.Event()
        self._readers: list[threading.Thread] = []
        self._keeper = threading.Thread(target=self._keep_reading, name="camera", daemon=True)
        self._keeper.start()

    def newest(self, timeout: float) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed.is_set(), timeout)
            frame, self._waiting = self._waiting, None
        if frame is None or not self._rotation:
            return frame
        large = None if frame.large is None else self._turned(frame.large)
        return replace(frame, picture=self._turned(frame.picture), large=large)

    def _turned(self, picture: Picture) -> Picture:
        return cast("Picture", cv2.rotate(picture, _TURNS[self._rotation]))

    @property
    def health(self) -> str:
        with self._changed:
            stalled = time.monotonic() - self._last_frame > self._patience.stall
            if stalled and self._state in ("starting", "ok"):
                return f"{self._name} sends no frames; check its cable and power."
            return self._state

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._waiting, self._state = None, "ended"
            self._changed.notify_all()
        deadline = time.monotonic() + _CLOSE_SECONDS
        self._keeper.join(_CLOSE_SECONDS)
        for reader in self._readers:
            reader.join(max(deadline - time.monotonic(), 0))

    def _keep_reading(self) -> None:
        while self._state != "ended":
            self._readers = [reader for reader in self._readers if reader.is_alive()]
            if len(self._readers) < _MOST_READERS:
                self._watch_one_reader()
            self._closed.wait(self._patience.retry)

    def _watch_one_reader(self) -> None:
        began, dismissed = time.monotonic(), threading.Event()
        reader = threading.Thread(target=self._read, args=(dismissed,), name="camera", daemon=True)
        reader.start()
        self._readers = [*self._readers, reader]
        while reader.is_alive() and not self._closed.wait(0.2):
            if time.monotonic() - max(began, self._last_frame) > self._patience.hang:
                break
        dismissed.set()

    def _read(self, dismissed: threading.Event) -> None:
        try:
            with closing(self._stream(dismissed)) as frames:
                for frame in frames:
                    if not self._report("ok", frame, dismissed):
                        return
            outcome = "ended"
        except MacegateError as fault:
            outcome = str(fault)
        except Exception as error:  # noqa: BLE001 - whatever a driver raises, the door goes on
            # Its text is left out, as it may quote an address with a password.
            outcome = f"{self._name} failed with {type(error).__name__}; check its cable and power."
        self._report(outcome, None, dismissed)

    def _report(self, state: str, frame: Frame | None, dismissed: threading.Event) -> bool:
        """False if this reader is no longer wanted; what it says is then ignored."""
        with self._changed:
            if dismissed.is_set() or self._closed.is_set():
                return False
            self._state = state
            if frame is not None:
                self._waiting, self._last_frame = frame, time.monotonic()
                self._changed.notify_all()
            return True
