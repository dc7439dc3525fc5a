"""Read photos as people save them, and find them in folders."""

import re
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from edge.arrays import Picture
from edge.errors import MacegateError

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_MEGAPIXELS stands in for it, with a clearer message

MAX_MEGAPIXELS = 250
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM")
_PHOTO = re.compile(r"\.(jpe?g?|jfif|png|hei[cf]|avif|webp|tiff?|bmp|gif|p[gpn]m)|", re.IGNORECASE)
_VIDEO = re.compile(r"\.(mp4|m4v|mov|avi|mkv|webm|3gp|mpe?g|wmv)", re.IGNORECASE)
_CLUTTER = re.compile(r"\..*|__MACOSX|@eaDir")


def is_video(path: Path) -> bool:
    return bool(_VIDEO.fullmatch(path.suffix))


def read_photo(path: Path) -> Picture:
    """The photo upright, in 8 bits, grey or BGR."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise MacegateError(f"{path} is over {MAX_MEGAPIXELS} megapixels; scale it down.")
            image.draft(None, (2000, 2000))  # a huge JPEG decodes at a fraction of its size
            return _eight_bits(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise MacegateError(f"{path} is empty or not a photo; save it as JPEG or PNG.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is cut short or damaged"
        raise MacegateError(f"{path} cannot be read ({cause}); copy it again.") from error


def _eight_bits(image: Image.Image) -> Picture:
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16 bits to white
        return np.asarray((np.asarray(image) / 257).round().clip(0, 255), np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "L":
        return np.asarray(image)
    return np.asarray(cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR))


def find_media(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the photos and videos under the folders named, as full paths."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise MacegateError(f"{path} does not exist; check the path.")
        found += _media_under(path.absolute()) if path.is_dir() else [path.absolute()]
    return list(dict.fromkeys(found))


def _entries(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if not _CLUTTER.fullmatch(p.name))


def _media_under(folder: Path) -> list[Path]:
    found = []
    for entry in _entries(folder):
        if entry.is_dir():
            if not folder.resolve().is_relative_to(entry.resolve()):  # a link back up the tree
                found += _media_under(entry)
        elif entry.is_file() and (is_video(entry) or _PHOTO.fullmatch(entry.suffix)):
            found.append(entry)
    return found


def people_folders(folder: Path) -> dict[str, list[Path]]:
    """The media in each subfolder, by the subfolder's name."""
    if not folder.is_dir():
        raise MacegateError(f"{folder} is not a folder; check the path.")
    people = {p.name: find_media([p]) for p in _entries(folder) if p.is_dir()}
    if not people:
        raise MacegateError(f"{folder} has no subfolders; give each person a folder in it.")
    return people
