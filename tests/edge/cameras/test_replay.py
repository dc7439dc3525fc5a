import os
import struct
from time import monotonic

import cv2
import numpy as np
import pytest
from PIL import Image

from edge.cameras.replay import LOOP_PAUSE, read_frames
from edge.errors import MacegateError
from tests.edge.cameras.waiting import is_red, next_frame, until

CARD = np.zeros((48, 64, 3), np.uint8)
CARD[:24, :32] = 0, 0, 255  # red at the top left


def write_still(path, level):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", np.full((8, 8), level, np.uint8))[1])


@pytest.fixture
def video(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCV_FFMPEG_LOGLEVEL", "-8")  # OpenCV 4 reads it once, at its first use
    path = tmp_path / "card.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 25, (64, 48))
    for _ in range(10):
        writer.write(CARD)
    writer.release()
    return path


def test_a_video_keeps_its_times_and_colours(video):
    frames = list(read_frames(video))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / 25)
    assert is_red(frames[0].picture[:24, :32])


@pytest.mark.parametrize(
    "name", ["Zoë 김.mp4", "100%d.mp4", "concat:a.mp4", os.fsdecode(b"\xe9.mp4")], ids=ascii
)
def test_a_video_may_have_any_name(video, name, monkeypatch):
    monkeypatch.chdir(video.parent)
    assert len(list(read_frames(video.rename(name)))) == 10


def test_a_phone_video_is_upright(video):
    data, one = bytearray(video.read_bytes()), 1 << 16
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, 0, one, 0, -one, 0)  # a quarter turn
    video.write_bytes(data)
    picture = next(read_frames(video)).picture
    assert picture.shape == (64, 48, 3)
    assert is_red(picture[:32, 24:])


def test_a_phone_photo_is_upright_and_red(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(CARD[..., ::-1].copy()).save(tmp_path / "a.JPG", exif=exif)
    for path in (tmp_path, tmp_path / "a.JPG"):
        (frame,) = read_frames(path)
        assert is_red(frame.picture[:32, 24:])


def test_a_folder_is_its_pictures_in_natural_order_without_the_clutter(tmp_path):
    for level, name in enumerate(["2.png", "10.png", "a2/9.png", "A2/10.png", "a10/1.png"]):
        write_still(tmp_path / name, level)
    for hidden in ("._2.png", ".thumbnails/1.png"):
        write_still(tmp_path / hidden, 99)
    for name, content in {".DS_Store": b"x", "3.png": b"", "4.jpg": b"\xff\xd8\xff"}.items():
        (tmp_path / name).write_bytes(content)
    frames = list(read_frames(tmp_path))
    assert [frame.picture[0, 0, 0] for frame in frames] == [0, 1, 2, 3, 4]
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("name", ["missing.mp4", "empty", "cut.mp4", "notes.txt", "pipe"])
def test_nothing_to_read_is_one_line_at_once(video, name, opened, capfd):
    folder = video.parent
    (folder / "empty").mkdir()
    (folder / "cut.mp4").write_bytes(video.read_bytes()[:200])
    (folder / "notes.txt").write_text("Some notes.\n" * 500)
    os.mkfifo(folder / "pipe")
    with pytest.raises(MacegateError, match=f"{name}.*; "):
        opened(source=str(folder / name))
    assert capfd.readouterr() == ("", "")


def test_a_replay_takes_its_real_time_and_then_ends(video, opened):
    began, camera = monotonic(), opened(source=str(video))
    until(lambda: camera.health == "ended")
    assert began + 9 / 25 <= camera.newest(0).time <= monotonic()
    assert camera.newest(0.01) is None


def test_a_loop_pauses_between_rounds(tmp_path, opened):
    write_still(tmp_path / "1.png", 1)
    camera = opened(source=str(tmp_path), loop=True)
    first, second = next_frame(camera), next_frame(camera)
    assert second.time - first.time >= LOOP_PAUSE
    assert camera.health == "ok"
