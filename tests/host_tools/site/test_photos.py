import contextlib
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from edge.errors import MacegateError
from edge.faces.register import to_grey
from host_tools.site.photos import find_media, read_photo

RED = Image.new("RGB", (64, 48), (255, 0, 0))
RAMP = (np.arange(48 * 64).reshape(48, 64) // 12).astype(np.uint8)
FORMATS = ["jpg", "png", "heic", "webp", "tiff", "bmp", "gif", "ppm"]
UNDO = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_red_is_red_whatever_the_format_and_the_files_name(suffix, tmp_path):
    RED.save(tmp_path / f"card.{suffix}")
    picture = read_photo((tmp_path / f"card.{suffix}").rename(tmp_path / "Zoë.PNG"))
    np.testing.assert_allclose(picture[9, 9], (0, 0, 255), atol=6)


@pytest.mark.parametrize("orientation", UNDO)
def test_every_exif_orientation_comes_upright(orientation, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(RAMP).transpose(UNDO[orientation]).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(read_photo(tmp_path / "a.png"), RAMP)


@pytest.mark.parametrize("mode", ["I;16", "LA", "RGBA", "P", "CMYK"])
def test_odd_modes_match_their_plain_copy(mode, tmp_path):
    deep = Image.fromarray(RAMP.astype(np.uint16) * 257)
    (deep if mode == "I;16" else Image.fromarray(RAMP).convert(mode)).save(tmp_path / "a.tiff")
    np.testing.assert_array_equal(to_grey(read_photo(tmp_path / "a.tiff")), RAMP)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(FORMATS), st.floats(0, 1), st.binary(max_size=8), st.booleans())
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_gives_a_picture_or_a_line(tmp_path, suffix, where, junk, cut):
    file = io.BytesIO()
    RED.save(file, Image.registered_extensions()[f".{suffix}"])
    data = file.getvalue()
    at = int(where**3 * len(data))
    (tmp_path / "a").write_bytes(data[:at] + junk + (b"" if cut else data[at + len(junk) :]))
    with contextlib.suppress(MacegateError):
        assert read_photo(tmp_path / "a").dtype == np.uint8


def test_a_giant_is_refused_from_its_header(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 90000 90000 255\n")
    with pytest.raises(MacegateError, match="megapixels"):
        read_photo(tmp_path / "a.pgm")


def test_folders_are_searched_past_clutter_and_loops(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/loop").symlink_to(tmp_path)
    for name in ("a.JPG", "more/b.MOV", ".DS_Store", "._a.JPG", "Thumbs.db", "notes.txt"):
        (tmp_path / name).touch()
    assert find_media([tmp_path, tmp_path / "a.JPG"]) == [
        tmp_path / "a.JPG",
        tmp_path / "more/b.MOV",
    ]
