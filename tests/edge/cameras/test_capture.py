import queue
import threading
from dataclasses import replace

import numpy as np
import pytest

from edge.cameras.base import Frame
from edge.cameras.capture import Patience, ThreadedCamera
from edge.errors import MacegateError
from tests.edge.cameras.waiting import LIMIT, fault, next_frame, until

PICTURE = np.array([[1, 2], [3, 4]], np.uint8)
PATIENT = Patience(stall=LIMIT, hang=LIMIT, retry=0.01)


class Device:
    """Gives the frames and faults that it is fed, and between them hangs, deaf to any stop."""

    def __init__(self):
        self.openings = []

    def __call__(self, _stop):
        self.openings.append(feed := queue.Queue())
        while (item := feed.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield Frame(PICTURE, item)

    def feed(self, *items, opening=0):
        until(lambda: len(self.openings) > opening)
        for item in items:
            self.openings[opening].put(item)


@pytest.fixture
def device():
    return Device()


@pytest.fixture
def start(device):
    cameras = []

    def start(rotation=0, **seconds):
        patience = replace(PATIENT, **seconds)
        cameras.append(ThreadedCamera(device, name="It", rotation=rotation, patience=patience))
        return cameras[0]

    yield start
    for feed in device.openings:
        feed.put(None)
    cameras[0].close()


def test_a_slow_reader_gets_only_the_newest_frame_and_only_once(device, start):
    camera = start()
    assert camera.health == "starting"
    device.feed(1, 2, 3, None)
    until(lambda: camera.health == "ended")
    assert camera.newest(0).time == 3
    assert camera.newest(0.01) is None


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_rotation_is_clockwise(device, start, rotation):
    camera = start(rotation)
    device.feed(1)
    assert (next_frame(camera).picture == np.rot90(PICTURE, -rotation // 90)).all()


@pytest.mark.parametrize(
    ("error", "named"),
    [(MacegateError("Unplugged."), "Unplugged."), (OSError("secret"), "OSError")],
)
def test_a_fault_is_named_until_frames_come_again(device, start, error, named):
    camera = start()
    device.feed(error)
    assert named in fault(camera)
    assert "secret" not in camera.health
    device.feed(7, opening=1)
    assert next_frame(camera).time == 7
    assert camera.health == "ok"


def test_a_stall_is_named_though_the_reader_never_returns(device, start):
    camera = start(stall=0.05)
    device.feed(1)
    next_frame(camera)
    assert "sends no frames" in fault(camera)
    assert Patience().stall < 5


def test_hung_readers_are_replaced_a_few_times_and_their_late_frames_dropped(device, start):
    camera = start(hang=0.01)
    until(lambda: len(device.openings) == 4)
    assert camera.newest(0.6) is None
    assert len(device.openings) == 4
    device.feed(1)
    until(lambda: len(device.openings) == 5)
    assert camera.newest(0) is None


def test_closing_waits_for_no_hung_device_and_wakes_whoever_waits(device, start):
    camera = start()
    device.feed()
    waiter = threading.Thread(target=camera.newest, args=(10 * LIMIT,), daemon=True)
    waiter.start()
    camera.close()
    waiter.join(LIMIT)
    assert not waiter.is_alive()
    assert camera.health == "ended"
