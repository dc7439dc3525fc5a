"""RTSP against a real server on loopback, and USB as far as it goes without a device."""

import signal
import subprocess
from pathlib import Path
from time import monotonic
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from edge.cameras import live
from edge.errors import MacegateError
from tests.edge.cameras.waiting import fault, is_red, next_frame, until

PASSWORD = "open-sesame"
SYSTEM_PYTHON = Path("/usr/bin/python3")
PACKAGES = "python3-gi gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good"


class Server:
    port = 0

    def start(self):
        script = Path(__file__).with_name("rtsp_server.py")
        command = [SYSTEM_PYTHON, "-I", script, str(self.port), PASSWORD]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with self.process.stdout as output:
            self.port = int(output.readline() or 0)
        return self.port > 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def address(self, password=PASSWORD):
        return f"rtsp://door:{password}@127.0.0.1:{self.port}/card"


@pytest.fixture
def server():
    server = Server()
    if not (SYSTEM_PYTHON.exists() and server.start()):
        pytest.skip(f"needs GStreamer's RTSP server: apt install {PACKAGES}")
    yield server
    server.kill()


@pytest.fixture
def printed(capfd, caplog, monkeypatch):
    """All that the test has printed or logged, though OpenCV and FFmpeg were set to say all."""
    monkeypatch.setenv("OPENCV_FFMPEG_LOGLEVEL", "56")
    (getattr(cv2, "setLogLevel", None) or cv2.utils.logging.setLogLevel)(6)
    caplog.set_level("DEBUG")
    return lambda: "".join(capfd.readouterr()) + caplog.text


def test_a_server_killed_in_mid_stream_is_named_and_found_again(server, printed, opened):
    camera = opened(source=server.address())
    assert is_red(next_frame(camera).picture)
    server.kill()
    health = fault(camera)
    assert f"rtsp://127.0.0.1:{server.port}" in health
    until(lambda: "cannot be opened" in camera.health)
    camera.newest(0)
    assert server.start()
    assert is_red(next_frame(camera).picture)
    assert PASSWORD not in health + printed()


def test_a_server_frozen_in_mid_stream_is_named_and_found_again(server, printed, opened):
    camera = opened(source=server.address())
    next_frame(camera)
    server.process.send_signal(signal.SIGSTOP)
    health = until(lambda: "stopped sending" in camera.health and camera.health)
    camera.newest(0)
    thawed = monotonic()
    server.process.send_signal(signal.SIGCONT)
    assert next_frame(camera).time > thawed
    assert PASSWORD not in health + printed()


def test_a_wrong_password_is_a_fault_and_is_not_shown(server, printed, opened):
    health = fault(opened(source=server.address("not-the-one")))
    assert "password" in health
    assert "not-the-one" not in health + printed()


def test_another_kind_of_address_is_refused_without_its_password(opened):
    with pytest.raises(MacegateError, match="rtsp://") as refusal:
        opened(source=f"http://door:{PASSWORD}@127.0.0.1/video")
    assert PASSWORD not in str(refusal.value)


def test_an_absent_usb_camera_is_a_fault_and_no_error(opened):
    assert "/dev/video9999 cannot be opened" in fault(opened(source=9999))


@pytest.fixture
def webcam(monkeypatch):
    """Stands in for VideoCapture, with a clock that advances 0.1 s for each frame read."""
    capture = MagicMock()
    capture.read.return_value = True, np.full((4, 6, 3), (0, 0, 255), np.uint8)
    capture.get.side_effect = lambda _: capture.read.call_count * 100
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
    monkeypatch.setattr(live, "time", MagicMock(monotonic=lambda: capture.read.call_count / 10))
    return capture


def test_a_usb_camera_is_set_up_read_and_let_go_when_unplugged(webcam, opened):
    webcam.read.side_effect = [webcam.read.return_value] * 10 + [(False, None)]
    webcam.release.side_effect = lambda: setattr(webcam.isOpened, "return_value", False)
    camera = opened(source=0, width=1280, height=720)
    assert is_red(next_frame(camera).picture)
    assert "/dev/video0" in fault(camera)
    webcam.set.assert_any_call(cv2.CAP_PROP_FRAME_WIDTH, 1280)
    webcam.set.assert_any_call(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    webcam.release.assert_called()


def test_a_stream_that_cannot_be_decoded_as_fast_as_it_comes_is_given_up(webcam):
    webcam.get.side_effect = lambda _: webcam.read.call_count * 50
    with pytest.raises(MacegateError, match="falling behind"):
        list(live.rtsp_frames("rtsp://127.0.0.1/card", "The camera"))
