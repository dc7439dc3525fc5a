"""USB and RTSP cameras, as ``Stream``s."""

import math
import time

import cv2

from edge.cameras.base import Frame
from edge.cameras.capture import Frames
from edge.cameras.clock import StreamClock
from edge.cameras.settings import CameraSettings
from edge.cameras.video import open_video, stamped_pictures
from edge.errors import MacegateError

_RTSP_OPTIONS = (
    *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 10_000),  # opening waits for a key frame
    *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, 4_000),
    *(cv2.CAP_PROP_N_THREADS, 1),  # each further decoding thread holds a frame back
)
_SETTLE = 0.3
"""Seconds after the first frame in which all are dropped: they queued up during the opening."""
_MOST_RAW_PIXELS = 640 * 480
"""USB 2 carries larger frames at full rate only if they are compressed."""


def usb_frames(device: str, name: str, settings: CameraSettings) -> Frames:
    with open_video(device, cv2.CAP_V4L2) as capture:
        if not capture.isOpened():
            raise MacegateError(
                f"{name} cannot be opened; plug it in, stop any other program that uses it, "
                "and put this user in the video group."
            )
        if settings.width * settings.height > _MOST_RAW_PIXELS:
            capture.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        yield from _frames(capture, name)


def rtsp_frames(address: str, name: str) -> Frames:
    with open_video(address, cv2.CAP_FFMPEG, _RTSP_OPTIONS) as capture:
        if not capture.isOpened():
            raise MacegateError(
                f"{name} cannot be opened; check its address, user name, password and network."
            )
        yield from _frames(capture, name)


def _frames(capture: cv2.VideoCapture, name: str) -> Frames:
    clock, settled = StreamClock(), math.inf
    for picture, stamp in stamped_pictures(capture):
        now = time.monotonic()
        settled = min(settled, now + _SETTLE)
        captured = clock.captured(stamp, now)
        if clock.fallen_behind:
            raise MacegateError(f"{name} is falling behind; lower its frame size or rate.")
        if now >= settled:
            yield Frame(picture, captured)
    raise MacegateError(f"{name} stopped sending frames; check its cable and power.")
