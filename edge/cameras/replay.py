"""Frames from a video or a folder of pictures: as fast as they are asked for, or in real time."""

import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from edge.arrays import Picture
from edge.cameras.base import Frame
from edge.cameras.capture import Frames
from edge.cameras.settings import without_secrets
from edge.cameras.video import open_video, stamped_pictures
from edge.errors import MacegateError

FOLDER_FPS = 10
LOOP_PAUSE = 2.0
"""Seconds between rounds: enough for a visit to end."""
_PICTURES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
_TEXT_AS_VIDEO = int.from_bytes(b"ansi", "little")
"""The codec with which FFmpeg would play a .txt file."""


def read_frames(path: str | Path) -> Iterator[Frame]:
    """Upright BGR frames, timed in seconds from 0. With none to give, the first step raises."""
    path = Path(path)
    empty = True
    try:
        for frame in _frames_of(path):
            empty = False
            yield frame
    except OSError as error:
        raise MacegateError(
            f"Cannot read {without_secrets(str(path))} ({error.strerror}); check the path."
        ) from None
    if empty:
        raise MacegateError(
            f"{path} holds no frame that can be read; "
            "give a video such as MP4, or a folder of JPEG or PNG pictures."
        )


def play(path: Path, stop: threading.Event, *, loop: bool) -> Frames:
    """A ``Stream`` in real time. When decoding runs late the replay slips, and never rushes."""
    while True:
        start = -np.inf
        for frame in read_frames(path):
            start = max(start, time.monotonic() - frame.time)
            if stop.wait(max(start + frame.time - time.monotonic(), 0)):
                return
            yield Frame(frame.picture, time.monotonic())
        # The last frame lasts as long as any other, so that it is taken before the end shows.
        if stop.wait(LOOP_PAUSE if loop else 1 / FOLDER_FPS) or not loop:
            return


def _frames_of(path: Path) -> Iterator[Frame]:
    path.stat()
    if path.is_dir():
        return _stills(_pictures_in(path))
    if not path.is_file():  # a pipe would block for ever
        return iter(())
    return _stills([path]) if path.suffix.lower() in _PICTURES else _video(path)


def _pictures_in(folder: Path) -> list[Path]:
    names = [
        file.relative_to(folder)
        for file in folder.rglob("*")
        if file.suffix.lower() in _PICTURES and file.is_file()
    ]
    shown = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    return [folder / name for name in sorted(shown, key=_natural_order)]


def _natural_order(name: Path) -> tuple[list[list[str | int]], Path]:
    """2.jpg comes before 10.jpg."""
    pieces = (enumerate(re.split(r"(\d+)", part.casefold())) for part in name.parts)
    return [[int(text) if i % 2 else text for i, text in part] for part in pieces], name


def _stills(files: list[Path]) -> Iterator[Frame]:
    pictures = (picture for file in files if (picture := _decode(file)) is not None)
    return (Frame(picture, number / FOLDER_FPS) for number, picture in enumerate(pictures))


def _decode(file: Path) -> Picture | None:
    try:
        return cast("Picture | None", cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR))
    except (OSError, cv2.error):
        return None


def _video(path: Path) -> Iterator[Frame]:
    with path.open("rb") as file:
        # OpenCV takes only names that are valid UTF-8.
        name = str(path.absolute())
        if os.fsencode(name).decode(errors="replace") != name:
            name = f"/dev/fd/{file.fileno()}"
        with open_video(name, cv2.CAP_FFMPEG) as capture:
            if capture.get(cv2.CAP_PROP_FOURCC) != _TEXT_AS_VIDEO:
                capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
                yield from _timed_from_zero(capture)


def _timed_from_zero(capture: cv2.VideoCapture) -> Iterator[Frame]:
    """Follow the file's stamps, and its frame rate wherever they fail to advance."""
    rate = capture.get(cv2.CAP_PROP_FPS)
    usual_step = 1 / (rate if 0 < rate <= 1000 else FOLDER_FPS)
    seconds, previous = 0.0, None
    for picture, stamp in stamped_pictures(capture):
        if previous is not None:
            seconds += stamp - previous if stamp > previous else usual_step
        previous = stamp
        yield Frame(picture, round(seconds, 6))
