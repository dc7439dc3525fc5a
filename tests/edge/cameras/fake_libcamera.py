"""Enough of libcamera's Python binding to carry the real picamera2. The scene is a red card.

It has padded rows and a fixed pool of buffers, as the real one has. Its image processor knows only
that each stop of ExposureValue doubles the light.
"""

import enum
import os
import threading
import time
from collections import deque
from dataclasses import astuple, dataclass
from types import SimpleNamespace

import numpy as np

ControlType = enum.Enum("ControlType", "Integer32 Rectangle Size")
StreamRole = enum.Enum("StreamRole", "StillCapture Raw VideoRecording Viewfinder")
Orientation = enum.Enum(
    "Orientation", [f"Rotate{d}{m}" for d in (0, 90, 180, 270) for m in ("", "Mirror")]
)
PixelFormat, SensorConfiguration = str, SimpleNamespace
FrameMetadata = SimpleNamespace(Status=SimpleNamespace(Success="success"))
AGE = 0.25
"""Seconds between a frame's exposure and its delivery."""


@dataclass
class Size:
    width: int
    height: int


class Rectangle:
    pass


class Value:
    """picamera2 replaces these classes' __repr__ with their __str__, and hashes them."""

    def __str__(self):
        return str(astuple(self))

    def __hash__(self):
        return hash(astuple(self))


@dataclass(eq=False)
class Transform(Value):
    hflip: int = 0
    vflip: int = 0
    transpose: int = 0

    def __post_init__(self):
        if isinstance(self.hflip, Transform):
            vars(self).update(vars(self.hflip))


@dataclass(eq=False)
class ColorSpace(Value):
    primaries: object
    transferFunction: object = None  # noqa: N815
    ycbcrEncoding: object = None  # noqa: N815
    range: object = None

    YcbcrEncoding, Range = SimpleNamespace(Null="null"), SimpleNamespace(Full="full")
    Sycc, Smpte170m, Rec709, Raw = (staticmethod(lambda n=n: ColorSpace(n)) for n in (1, 2, 3, 4))

    def __post_init__(self):
        if isinstance(self.primaries, ColorSpace):
            vars(self).update(vars(self.primaries))


@dataclass(frozen=True)
class Id:
    name: str
    type: object = ControlType.Integer32


controls = SimpleNamespace(ExposureTime=Id("ExposureTime"), AnalogueGain=Id("AnalogueGain"))


class FrameBuffer:
    Plane = SimpleNamespace

    def __init__(self, planes):
        self.planes, self.metadata = planes, SimpleNamespace(status="success")


class Stream:
    """A stream and its configuration in one."""

    def __init__(self):
        self.stream = self.configuration = self
        modes = [Size(640, 480), Size(1640, 1232), Size(3280, 2464)]
        self.formats = SimpleNamespace(pixel_formats=["SRGGB10"], sizes=lambda _: modes)


class CameraConfiguration(list):
    Status = enum.Enum("Status", "Valid Adjusted Invalid")
    at = list.__getitem__

    def validate(self):
        for stream in self:
            planar = stream.pixel_format == "YUV420"
            stream.stride = (stream.size.width * (1 if planar else 3) // 192 + 1) * 192
            stream.frame_size = stream.stride * stream.size.height * (3 if planar else 2) // 2
        return self.Status.Adjusted


class Request:
    Status = SimpleNamespace(Complete="complete")

    def __init__(self, cookie):
        self.cookie, self.status, self.buffers, self.metadata = cookie, "complete", {}, {}
        self.add_buffer, self.reuse = self.buffers.__setitem__, self.metadata.clear
        self.controls = {}

    def set_control(self, control, value):
        self.controls[control.name] = value


def painted(stream, red, green, blue):
    """A buffer of one colour, with grey padding."""

    def plane(pixel, shrink=1):
        row = bytes(map(round, pixel)) * (stream.size.width // shrink)
        return row.ljust(stream.stride // shrink, b"\x80") * (stream.size.height // shrink)

    if stream.pixel_format != "YUV420":
        return plane(
            {"RGB888": (blue, green, red), "BGR888": (red, green, blue)}[stream.pixel_format]
        )
    assert stream.color_space.primaries == ColorSpace.Smpte170m().primaries
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    u, v = (blue - luma) / 1.772, (red - luma) / 1.402
    return plane([16 + luma * 219 / 255]) + b"".join(
        plane([128 + c * 224 / 255], 2) for c in (u, v)
    )


class Camera:
    id, create_request = "/base/imx219@10", Request

    def __init__(self, manager, *, motorised):
        names = ["FrameDurationLimits", "AeMeteringMode", "ExposureValue"]
        names += ["AfMode", "LensPosition"] * motorised
        self.controls = {Id(name): SimpleNamespace(min=0, max=9, default=0) for name in names}
        self.properties = {Id("Model"): "imx219", Id("ColorFilterArrangement"): 0}
        self.stalled = self.acquired = False
        self.starts, self.scene = 0, (255, 0, 0)
        self._manager, self._queued, self._stopped = manager, deque(), threading.Event()
        self.queue_request = self._queued.append

    def acquire(self):
        if self.acquired:
            raise RuntimeError("Failed to acquire camera: Device or resource busy")
        self.acquired = True

    def release(self):
        self.acquired = False

    def generate_configuration(self, roles):
        return CameraConfiguration(Stream() for _ in roles)

    def configure(self, configuration):
        self.configuration = configuration

    def start(self, values):
        self.values = {control.name: value for control, value in values.items()}
        self.starts += 1
        self._stopped.clear()
        self._sensor = threading.Thread(target=self._run, daemon=True)
        self._sensor.start()

    def stop(self):
        self._stopped.set()
        self._sensor.join()
        self._queued.clear()

    def _run(self):
        while not self._stopped.wait(self.values["FrameDurationLimits"][1] / 1e6):
            if self._queued and not self.stalled:
                request = self._queued.popleft()
                self.values |= request.controls
                request.controls.clear()
                gain = 2 ** (self.values["ExposureValue"] / 2.2)
                colour = np.minimum(np.multiply(self.scene, gain), 255)
                for stream in self.configuration[:2]:
                    os.pwrite(request.buffers[stream].planes[0].fd, painted(stream, *colour), 0)
                exposed = time.clock_gettime(time.CLOCK_BOOTTIME) - AGE
                request.metadata[Id("SensorTimestamp")] = int(exposed * 1e9)
                self._manager.complete(request)


class CameraManager:
    def __init__(self):
        self.cameras, self._ready = [], deque()
        self.event_fd = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_SEMAPHORE)

    @staticmethod
    def singleton():
        return MANAGER

    def complete(self, request):
        self._ready.append(request)
        os.eventfd_write(self.event_fd, 1)

    def get_ready_requests(self):
        try:
            while os.eventfd_read(self.event_fd):
                yield self._ready.popleft()
        except BlockingIOError:
            return


MANAGER = CameraManager()
