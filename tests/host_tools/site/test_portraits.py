import cv2
import numpy as np
import pytest
from PIL import Image

from host_tools.demo.footage import in_doorway
from host_tools.site.photos import read_photo
from host_tools.site.portraits import portraits_from
from host_tools.training.kit import Kit

TURNS = Image.Transpose
STORED = [
    *(TURNS.FLIP_LEFT_RIGHT, TURNS.ROTATE_180, TURNS.FLIP_TOP_BOTTOM, TURNS.TRANSPOSE),
    *(TURNS.ROTATE_90, TURNS.TRANSVERSE, TURNS.ROTATE_270),
]
"""How a camera stores the upright picture under EXIF orientations 2 to 8."""


@pytest.fixture(scope="module")
def kit():
    return Kit({}.get)


@pytest.fixture(scope="module")
def head(orl):
    return Image.open(orl / "s9/1.pgm").resize((192, 224))


@pytest.fixture
def likeness(kit, head, tmp_path):
    """The cosine between the template of a file and that of the plain photo."""

    def template(path):
        return kit.study(portraits_from(path, kit.finder)).template.spectrum.ravel()

    head.save(tmp_path / "plain.png")
    plain = template(tmp_path / "plain.png")

    def likeness(path):
        other = template(path)
        return np.vdot(plain, other).real / np.linalg.norm(plain) / np.linalg.norm(other)

    return likeness


@pytest.mark.parametrize("suffix", ["jpg", "heic", "webp"])
def test_every_orientation_gives_the_same_template(suffix, head, likeness, tmp_path):
    for orientation, turn in enumerate(STORED, 2):
        exif = Image.Exif()
        exif[0x0112] = orientation
        path = tmp_path / f"{orientation}.{suffix}"
        head.transpose(turn).convert("RGB").save(path, exif=exif.tobytes(), quality=98)
        assert likeness(path) > 0.97, orientation


@pytest.mark.parametrize(
    ("mode", "name"),
    [("I;16", "a.png"), ("RGBA", "a.PNG"), ("LA", "a.png"), ("P", "a.gif"), ("CMYK", "a.JPG")],
)
def test_odd_modes_give_the_template_of_their_plain_copy(mode, name, head, likeness, tmp_path):
    deep = Image.fromarray(np.asarray(head, np.uint16) * 257)
    (deep if mode == "I;16" else head.convert(mode)).save(tmp_path / name, quality=98)
    assert likeness(tmp_path / name) > 0.97


def film(path, frames):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, (640, 480))
    for frame in frames:
        video.write(frame)
    video.release()
    return path


def test_a_stored_portrait_keeps_red_and_blue_apart(kit, orl, tmp_path):
    scene = in_doorway(read_photo(orl / "s9/1.pgm"))
    reddish = (scene[..., None] * (0.6, 0.8, 1)).astype(np.uint8)
    Image.fromarray(reddish[..., ::-1]).save(tmp_path / "a.jpg")
    for path in (tmp_path / "a.jpg", film(tmp_path / "a.avi", [reddish])):
        (portrait,) = portraits_from(path, kit.finder)
        (tmp_path / "stored.jpg").write_bytes(portrait.jpeg)
        red, _, blue = np.asarray(Image.open(tmp_path / "stored.jpg")).mean((0, 1))
        assert red > 1.4 * blue


def test_black_frames_of_an_infrared_video_are_passed_over(kit, orl, tmp_path):
    lit = [in_doorway(read_photo(orl / f"s9/{number}.pgm")) for number in (1, 2, 3, 4)]
    frames = [np.dstack([grey * on] * 3) for grey in lit for on in (0, 1)]
    portraits = portraits_from(film(tmp_path / "a.avi", frames), kit.finder)
    assert len(portraits) == len(lit)
