"""How OpenCV's VideoCapture is opened and read, for files, USB and RTSP alike."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import cv2

from edge.arrays import Picture

_FFMPEG_QUIET, _OPENCV_QUIET = "-8", 0


@contextmanager
def open_video(
    source: str, backend: int, options: Sequence[int] = ()
) -> Iterator[cv2.VideoCapture]:
    """Silences FFmpeg and OpenCV for the whole process: both quote addresses, passwords and all."""
    if os.environ.get("OPENCV_FFMPEG_LOGLEVEL") != _FFMPEG_QUIET:
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = _FFMPEG_QUIET
    # OpenCV 4 has this function at the top, and OpenCV 5 further down.
    (getattr(cv2, "setLogLevel", None) or cv2.utils.logging.setLogLevel)(_OPENCV_QUIET)
    capture = cv2.VideoCapture(source, backend, options)
    try:
        yield capture
    finally:
        capture.release()


def stamped_pictures(capture: cv2.VideoCapture) -> Iterator[tuple[Picture, float]]:
    """BGR pictures with their seconds on the source's own clock, until a read fails."""
    while True:
        found, picture = capture.read()
        if not found:
            return
        yield cast("Picture", picture), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
