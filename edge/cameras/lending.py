"""A Pi or USB camera serves one program at a time, so that one lends its frames to ``check``.

The socket is in Linux's abstract namespace: nothing is written to disk, and it ends with its
process. Only root and the lender's own user are answered, and both could open the camera anyway.
"""

import contextlib
import os
import socket
import struct
import threading
import time
from typing import Self

import numpy as np
from pydantic import Field

from edge.cameras.base import Camera, Frame
from edge.errors import MacegateError
from edge.schema import Schema

_ANSWER_SECONDS = 5.0
_MOST_HEADER_BYTES = 10_000
_CREDENTIALS = struct.Struct("iII")
"""Process, user and group."""


class _Header(Schema):
    """A line of JSON. The BGR pixels follow it."""

    health: str
    time: float = 0
    height: int = Field(default=0, ge=0, le=8192)
    width: int = Field(default=0, ge=0, le=8192)


def _address(device: str) -> str:
    return f"\0macegate-camera-{device[-80:]}"


class Lender:
    """A ``Camera`` that also shows a borrower the frame that it last handed over."""

    def __init__(self, camera: Camera, device: str) -> None:
        self._camera = camera
        self._last: Frame | None = None
        self._socket = socket.socket(socket.AF_UNIX)
        with contextlib.suppress(OSError):  # another program has this camera, as health will say
            self._socket.bind(_address(device))
            self._socket.listen()
            threading.Thread(target=self._serve, name="lender", daemon=True).start()

    def newest(self, timeout: float) -> Frame | None:
        frame = self._camera.newest(timeout)
        self._last = frame or self._last
        return frame

    @property
    def health(self) -> str:
        return self._camera.health

    def close(self) -> None:
        with self._socket, contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # which alone wakes accept()
        self._camera.close()

    def _serve(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self._socket.accept()[0] as borrower, contextlib.suppress(OSError):
                    self._answer(borrower)

    def _answer(self, borrower: socket.socket) -> None:
        peer = borrower.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        header, pixels = _Header(health=self.health), b""
        if _CREDENTIALS.unpack(peer)[1] not in (0, os.geteuid()):
            header = _Header(health="The door is using the camera; run this with sudo.")
        elif (frame := self._last) and header.health == "ok":
            height, width = frame.picture.shape[:2]
            header = _Header(health="ok", time=frame.time, height=height, width=width)
            pixels = frame.picture.tobytes()
        borrower.settimeout(_ANSWER_SECONDS)
        borrower.sendall(header.to_json() + b"\n" + pixels)


class Borrowed:
    """A ``Camera`` that shows what the program that holds the device sees."""

    def __init__(self, device: str) -> None:
        self._device, self._time = device, 0.0
        self.health = "starting"

    @classmethod
    def find(cls, device: str) -> Self | None:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(_ANSWER_SECONDS)
            try:
                probe.connect(_address(device))
            except ConnectionRefusedError:
                return None
            except BlockingIOError:  # it is there, but frozen; ``health`` will say so
                pass
        return cls(device)

    def newest(self, timeout: float) -> Frame | None:
        time.sleep(timeout)  # asking without a pause would slow the door
        try:
            frame = self._ask()
        except (OSError, ValueError, MacegateError):
            self.health = "The door holds the camera, and does not answer; restart the door."
            return None
        if not frame.picture.size or frame.time == self._time:
            return None
        self._time = frame.time
        return frame

    def close(self) -> None:
        """Nothing is held between frames."""

    def _ask(self) -> Frame:
        with socket.socket(socket.AF_UNIX) as lender, lender.makefile("rb") as answer:
            lender.settimeout(_ANSWER_SECONDS)
            lender.connect(_address(self._device))
            header = _Header.parse(answer.readline(_MOST_HEADER_BYTES), "The door's answer")
            pixels = np.frombuffer(answer.read(header.height * header.width * 3), np.uint8)
        self.health = header.health
        return Frame(pixels.reshape(header.height, header.width, 3), header.time)
