"""The real picamera2 package, over a fake libcamera."""

import importlib.util
import os
import sys
from pathlib import Path
from time import monotonic
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from edge.cameras.attention import DIM
from edge.cameras.picamera import picamera_frames
from edge.cameras.settings import CameraSettings
from edge.cameras.sources import borrow_camera
from edge.errors import MacegateError
from tests.edge.cameras import fake_libcamera
from tests.edge.cameras.waiting import fault, is_red, next_frame, until

INSTALL = "pip install --no-deps picamera2 simplejpeg piexif videodev2"
BOX = np.array([20, 20, 60, 60], np.float32)
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:picamera2")


@pytest.fixture(scope="module")
def picamera2():
    if not all(importlib.util.find_spec(name) for name in INSTALL.split()[3:]):
        pytest.skip(f"needs picamera2: {INSTALL}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "libcamera", fake_libcamera)
        patch.setattr(fake_libcamera, "_libcamera", fake_libcamera, raising=False)
        for unused in ("kms", "prctl", "av", "pidng", "pidng.camdefs", "pidng.core"):
            patch.setitem(sys.modules, unused, MagicMock())
        import picamera2
        from picamera2.allocators import dmaallocator
        from picamera2.dma_heap import UniqueFD

        def alloc(name, size):
            descriptor = os.memfd_create(name)
            os.ftruncate(descriptor, size)
            return UniqueFD(descriptor)

        dmaallocator.DmaHeap = lambda: SimpleNamespace(alloc=alloc, close=lambda: None)
        dmaallocator.fcntl = SimpleNamespace(ioctl=lambda *_: 0)
        yield picamera2
    for name in [name for name in sys.modules if name.split(".")[0] == "picamera2"]:
        del sys.modules[name]


@pytest.fixture
def plug_in(picamera2):
    manager = fake_libcamera.MANAGER

    def plug(*, motorised=False):
        manager.cameras.append(fake_libcamera.Camera(manager, motorised=motorised))
        return manager.cameras[0]

    yield plug
    until(lambda: not picamera2.Picamera2._cm.cameras)
    manager.cameras.clear()


def attended(camera, condition):
    """The first frame that meets the condition, while each is said to show a face."""

    def look():
        frame = next_frame(camera)
        frame.attend(BOX)
        return condition(frame) and frame

    return until(look)


def test_a_red_card_is_red_whatever_the_padding_of_the_rows(plug_in, opened):
    plug_in()
    frame = attended(opened(width=330, height=200, rotation=90), lambda f: f.large is not None)
    assert frame.picture.shape == (330, 200, 3)
    assert np.allclose(frame.picture, (0, 0, 255), atol=2)
    assert frame.large.shape == (660, 400, 3)
    assert (frame.large == (0, 0, 255)).all()


def test_the_large_picture_is_copied_only_for_a_face_and_fits_the_sensor(plug_in, opened):
    plug_in()
    camera = opened(width=1000, height=64, face_detail=4)
    assert next_frame(camera).large is None
    assert attended(camera, lambda frame: frame.large is not None).large.shape == (192, 3000, 3)
    until(lambda: next_frame(camera).large is None)


def test_a_backlit_face_is_brightened(plug_in, opened):
    device = plug_in()
    device.scene = (35, 35, 35)
    camera = opened(width=128, height=96, exposure_stops=0.5)
    assert next_frame(camera).picture.max() < 45
    attended(camera, lambda frame: frame.picture.min() >= DIM)
    assert 2 <= device.values["ExposureValue"] <= 3.5


def test_a_camera_in_use_is_borrowed_and_not_opened_again(plug_in, opened):
    assert borrow_camera("picamera") is None
    device, camera = plug_in(), opened(rotation=90)
    seen, borrowed = next_frame(camera), borrow_camera("picamera")
    lent = next_frame(borrowed)
    assert (lent.time, borrowed.health, device.starts) == (seen.time, "ok", 1)
    assert np.array_equal(lent.picture, seen.picture)
    assert borrowed.newest(0) is None
    camera.close()
    assert borrow_camera("picamera") is None


def test_frames_carry_the_time_of_their_exposure_at_the_rate_asked_for(plug_in, opened):
    plug_in()
    began, camera = monotonic(), opened(fps=10, max_exposure_ms=10)
    times = []
    for _ in range(8):  # more than there are buffers
        times.append(next_frame(camera).time)
        assert began - 1 < times[-1] < monotonic() - fake_libcamera.AGE + 0.001
    assert times[-1] - times[0] > 0.6


def test_exposure_is_capped_and_focus_fixed_on_the_whole_view(plug_in, opened):
    device = plug_in(motorised=True)
    next_frame(opened(max_exposure_ms=20, focus_metres=0.5, exposure_stops=1))
    assert device.values == {
        "FrameDurationLimits": (20_000, 20_000),
        "AeMeteringMode": 0,
        "ExposureValue": 1,
        "AfMode": 0,
        "LensPosition": 2,
    }
    assert device.configuration.sensor_config.output_size.to_tuple() == (1640, 1232)


def test_a_stall_is_named_and_mended_and_closing_frees_the_camera(plug_in, opened):
    device, camera = plug_in(), opened()
    next_frame(camera)
    device.stalled = True
    assert "frames" in fault(camera)
    camera.newest(0)
    until(lambda: device.starts > 1)
    device.stalled = False
    assert is_red(next_frame(camera).picture)
    assert camera.health == "ok"
    camera.close()
    until(lambda: not device.acquired)


def test_a_missing_camera_is_named_and_taken_up_when_it_appears(plug_in, opened):
    camera = opened()
    assert "missing" in fault(camera)
    plug_in()
    assert is_red(next_frame(camera).picture)


def test_trying_a_busy_camera_again_and_again_leaks_nothing(picamera2, plug_in):
    plug_in().acquire()
    before = len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(30):
        with pytest.raises(MacegateError, match="busy"):
            next(picamera_frames(picamera2.Picamera2, CameraSettings()))
    assert len(list(Path("/proc/self/fd").iterdir())) < before + 10


def test_without_picamera2_the_remedy_is_given_at_once(monkeypatch, opened):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(MacegateError, match="apt install python3-picamera2"):
        opened()
