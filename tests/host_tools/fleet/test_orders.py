"""What the host makes of the faces that a door sends."""

import base64
import re

import cv2
import numpy as np
import pytest

from edge.faces.detect import FaceFinder
from edge.link.commands import CapturedFace
from edge.models import builtin
from host_tools.cli.capture import draw
from host_tools.fleet.orders import portrait_of
from host_tools.site.portraits import portraits_from


@pytest.fixture(scope="module")
def finder():
    return FaceFinder(builtin("finder.onnx"))


@pytest.fixture(scope="module")
def portrait(orl, finder):
    return portraits_from(orl / "s9/1.pgm", finder)[0]


def sent(jpeg, points):
    text = base64.b64encode(jpeg).decode()
    return portrait_of(CapturedFace(request_id="0" * 32, points=points.tolist(), jpeg=text), "a")


def test_only_a_small_sound_jpeg_with_a_usable_face_becomes_a_portrait(portrait):
    jpeg, points, picture = portrait.jpeg, portrait.points, portrait.picture
    assert (sent(jpeg, points).id, sent(jpeg, points).source) == (portrait.id, "door a")
    for spoilt in (
        b"<svg onload=alert(1)>",
        jpeg[:200],
        cv2.imencode(".png", picture)[1].tobytes(),
        cv2.imencode(".jpg", np.pad(picture, (0, 1000)))[1].tobytes(),
        cv2.imencode(".jpg", picture * 0)[1].tobytes(),
    ):
        assert sent(spoilt, points) is None
    assert sent(jpeg, points * 0) is None


def test_the_terminal_shows_each_face(portrait, finder, capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "COLORTERM": "truecolor", "COLUMNS": "80"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TERM", "xterm")
    draw([portrait] * 4)
    cells = re.findall(r"38;2;(\d+);\d+;\d+;48;2;(\d+);\d+;\d+m(▀+)", capsys.readouterr().err)
    pairs = np.array([(upper, lower) for upper, lower, run in cells for _ in run], np.uint8)
    shown = pairs.reshape(-1, 76, 2).transpose(0, 2, 1).reshape(-1, 76)
    framed = np.pad(cv2.resize(shown, None, fx=3, fy=3), 40)
    assert len(finder.search(framed)) == 4
