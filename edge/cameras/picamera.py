"""A Raspberry Pi camera through picamera2, as a ``Stream``.

Each capture has two pictures. The small one is always copied, and the large one only while a face
is in view.
"""

import atexit
import os
import time
from collections.abc import Iterator
from concurrent.futures import TimeoutError as CaptureTimeoutError
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

import cv2

from edge.arrays import Picture
from edge.cameras.attention import Attention
from edge.cameras.base import Frame
from edge.cameras.capture import Frames
from edge.cameras.settings import CameraSettings
from edge.errors import MacegateError

if TYPE_CHECKING:
    from picamera2 import Picamera2

NAME = "The Pi camera"
_CAPTURE_SECONDS = 3.0
_BGR = "RGB888"
"""libcamera names a format from its last byte to its first, so this is OpenCV's order."""
_MANUAL_FOCUS = _CENTRE_WEIGHTED = 0
_MOST_STOPS = 8.0


def load_picamera2() -> "type[Picamera2]":
    try:
        import picamera2
    except ImportError as error:
        raise MacegateError(
            f"picamera2 cannot be imported ({error}); on a Pi, apt install python3-picamera2 and "
            "use a venv made with --system-site-packages, or choose another camera source."
        ) from error
    except ValueError as error:  # "numpy.dtype size changed", from apt's simplejpeg on Bookworm
        raise MacegateError(
            "picamera2 was built for another numpy; "
            "pip install 'numpy<2' 'opencv-python-headless<4.12' in this venv."
        ) from error
    driver: type[Picamera2] = picamera2.Picamera2
    return driver


def picamera_frames(driver: "type[Picamera2]", settings: CameraSettings) -> Frames:
    """A short exposure makes the sensor run fast; frames beyond ``fps`` are never copied."""
    period, due, stops = 1 / settings.fps, 0.0, 0.0
    attention = Attention(settings.face_stops)
    with _running(driver, settings) as camera:
        width, _ = camera.camera_configuration()["lores"]["size"]
        adjustable = "ExposureValue" in camera.camera_controls
        while True:
            try:
                request = camera.capture_request(wait=_CAPTURE_SECONDS)
            except CaptureTimeoutError:
                raise MacegateError(f"{NAME} stopped sending frames; check its cable.") from None
            try:
                captured = _monotonic(request.get_metadata()["SensorTimestamp"])
                if captured < due:
                    continue
                small = request.make_array("lores")
                large = request.make_array("main") if attention.wants_large(captured) else None
            finally:
                request.release()
            if adjustable and stops != (wanted := attention.stops(captured)):
                stops = wanted
                total = min(max(settings.exposure_stops + stops, -_MOST_STOPS), _MOST_STOPS)
                camera.set_controls({"ExposureValue": total})
            due = max(due, captured - period / 2) + period
            yield Frame(_from_yuv(small, width), captured, large, attention.notice)


def _from_yuv(planes: Picture, width: int) -> Picture:
    """The rows keep their padding, and the colour rows are half as long: convert, then crop."""
    return cast("Picture", cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)[:, :width].copy())


@contextmanager
def _running(driver: "type[Picamera2]", settings: CameraSettings) -> Iterator["Picamera2"]:
    camera = _open(driver)
    try:
        _configure(camera, settings)
        camera.start()
        yield camera
    finally:
        camera.cancel_all_and_flush()  # a capture that timed out stays queued, and blocks close()
        camera.close()


def _open(driver: "type[Picamera2]") -> "Picamera2":
    # Made in two steps because a failed __init__ leaves a pipe open, and we retry for ever.
    camera: Picamera2 = object.__new__(driver)
    try:
        driver.__init__(camera)
    except (RuntimeError, IndexError) as error:
        if hasattr(camera, "notifyme_w"):
            camera.notifymeread.close()
            os.close(camera.notifyme_w)
        raise MacegateError(
            f"{NAME} is missing or busy; check its cable, stop any other program that uses it, "
            "and put this user in the video group."
        ) from error
    atexit.unregister(camera.close)  # on a driver that hangs, it would keep the process alive
    return camera


def _configure(camera: "Picamera2", settings: CameraSettings) -> None:
    from libcamera import ColorSpace

    frame_us = round(min(1e6 / settings.fps, settings.max_exposure_ms * 1000))
    wanted = {
        "FrameDurationLimits": (frame_us, frame_us),  # no exposure outlasts its frame
        "AeMeteringMode": _CENTRE_WEIGHTED,
        "ExposureValue": settings.exposure_stops,
        "AfMode": _MANUAL_FOCUS,
        "LensPosition": 1 / settings.focus_metres,
    }
    width, height = camera.sensor_resolution
    detail = max(min(settings.face_detail, width // settings.width, height // settings.height), 1)
    large = settings.width * detail, settings.height * detail
    # Left to itself, libcamera picks the smallest sensor mode, which may crop the view.
    sensor = max(width // 2, large[0]), max(height // 2, large[1])
    camera.configure(
        camera.create_video_configuration(
            main={"size": large, "format": _BGR},
            lores={"size": (settings.width, settings.height), "format": "YUV420"},  # Pi 4: no RGB
            colour_space=ColorSpace.Smpte170m(),  # the YUV that OpenCV converts
            sensor={"output_size": sensor},
            controls={name: wanted[name] for name in wanted if name in camera.camera_controls},
            buffer_count=4,
        )
    )


def _monotonic(sensor_ns: int) -> float:
    """The sensor's stamps count from boot, time asleep included."""
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - sensor_ns / 1e9
    return time.monotonic() - max(age, 0)
