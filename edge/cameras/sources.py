"""From the ``source`` setting to an open camera."""

import math
import re
from functools import partial
from pathlib import Path

from edge.cameras import picamera
from edge.cameras.base import Camera
from edge.cameras.capture import Patience, ThreadedCamera
from edge.cameras.lending import Borrowed, Lender
from edge.cameras.live import rtsp_frames, usb_frames
from edge.cameras.replay import play, read_frames
from edge.cameras.settings import CameraSettings, without_secrets
from edge.errors import MacegateError

_DEVICE = re.compile(r"[0-9]+|/dev/(?!shm/|fd/).+")
_ADDRESS = re.compile(r"\s*\w+://")


def is_replay(source: str) -> bool:
    """Whether this source is a file or folder, which a relative path may have to be found for."""
    return not (source == "picamera" or _DEVICE.fullmatch(source) or _ADDRESS.match(source))


def open_camera(settings: CameraSettings) -> Camera:
    """Raises for what waiting cannot mend. A live camera's faults show in its ``health``."""
    source = settings.source
    start = partial(ThreadedCamera, rotation=settings.rotation, patience=Patience())
    if is_replay(source):
        path = Path(source).absolute()
        next(read_frames(source))
        endless = Patience(stall=math.inf, hang=math.inf)
        return start(partial(play, path, loop=settings.loop), name="The replay", patience=endless)
    if source == "picamera":
        driver = picamera.load_picamera2()
        camera = start(lambda _: picamera.picamera_frames(driver, settings), name=picamera.NAME)
        return Lender(camera, source)
    if _DEVICE.fullmatch(source):
        device = _device(source)
        name = f"The camera at {device}"
        return Lender(start(lambda _: usb_frames(device, name, settings), name=name), device)
    address = _rtsp_address(source)
    name = f"The camera at {without_secrets(address)}"
    return start(lambda _: rtsp_frames(address, name), name=name)


def borrow_camera(source: str) -> Camera | None:
    """What a running door sees, if one holds this Pi or USB camera."""
    return Borrowed.find(_device(source))


def _device(source: str) -> str:
    return f"/dev/video{source}" if source.isdigit() else source


def _rtsp_address(source: str) -> str:
    scheme, rest = source.strip().split("://", 1)
    if scheme.lower() not in ("rtsp", "rtsps"):
        raise MacegateError(
            f"A camera cannot be read over {scheme}://; give an rtsp:// or rtsps:// address."
        )
    return f"{scheme.lower()}://{rest}"
