"""A Raspberry Pi camera through picamera2, as a ``Stream``."""

import atexit
import os
import time
from collections.abc import Iterator
from concurrent.futures import TimeoutError as CaptureTimeoutError
from contextlib import contextmanager
from typing import TYPE_CHECKING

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
    period, due = 1 / settings.fps, 0.0
    with _running(driver, settings) as camera:
        while True:
            try:
                request = camera.capture_request(wait=_CAPTURE_SECONDS)
            except CaptureTimeoutError:
                raise MacegateError(f"{NAME} stopped sending frames; check its cable.") from None
            try:
                captured = _monotonic(request.get_metadata()["SensorTimestamp"])
                picture = request.make_array("main") if captured >= due else None
            finally:
                request.release()
            if picture is not None:
                due = max(due, captured - period / 2) + period
                yield Frame(picture, captured)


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
    frame_us = round(min(1e6 / settings.fps, settings.max_exposure_ms * 1000))
    wanted = {
        "FrameDurationLimits": (frame_us, frame_us),  # no exposure outlasts its frame
        "AeMeteringMode": _CENTRE_WEIGHTED,
        "ExposureValue": settings.exposure_stops,
        "AfMode": _MANUAL_FOCUS,
        "LensPosition": 1 / settings.focus_metres,
    }
    # Left to itself, libcamera picks the smallest sensor mode, which may crop the view.
    width, height = camera.sensor_resolution
    sensor = max(width // 2, settings.width), max(height // 2, settings.height)
    camera.configure(
        camera.create_video_configuration(
            main={"size": (settings.width, settings.height), "format": _BGR},
            sensor={"output_size": sensor},
            controls={name: wanted[name] for name in wanted if name in camera.camera_controls},
            buffer_count=4,
        )
    )


def _monotonic(sensor_ns: int) -> float:
    """The sensor's stamps count from boot, time asleep included."""
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - sensor_ns / 1e9
    return time.monotonic() - max(age, 0)
