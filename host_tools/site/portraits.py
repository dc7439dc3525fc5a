"""From a photo or video to portraits: the crops that a site keeps, to retrain with any model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Floats, Picture
from edge.cameras.replay import read_frames
from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import Face
from edge.faces.portrait import has_rival, head
from edge.faces.quality import Flaw, flaw_of, sharpness
from edge.faces.register import FACE_POINTS, FACE_SIZE, register, similarity, to_grey
from edge.faces.track import is_black
from host_tools.site.photos import is_video, read_photo

_FROM_VIDEO = 8
_VIDEO_STEP_SECONDS = 0.2
MAX_VIDEO_SECONDS = 120
_REMEDIES = {
    Flaw.TOO_SMALL: "the face is too small; take it from closer",
    Flaw.TOO_DARK: "the face is too dark; take it in more light",
    Flaw.WASHED_OUT: "the face is washed out; take it in softer light",
    Flaw.BLURRED: "the face is blurred; take a sharper one",
}


@dataclass(frozen=True, eq=False)
class Portrait:
    jpeg: bytes
    """The head and its surroundings, in the photo's own colours."""
    points: Floats
    source: str
    """The file's name."""

    @property
    def id(self) -> str:
        return hashlib.sha256(self.jpeg).hexdigest()[:12]

    @property
    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_ANYCOLOR))

    def measure(self) -> tuple[int, float]:
        """The face's width in pixels, and its sharpness."""
        span = FACE_SIZE / np.hypot(*similarity(self.points, FACE_POINTS)[0, :2])
        return round(span), round(sharpness(to_grey(register(self.picture, self.points))), 3)


def portraits_from(path: Path, finder: FaceFinder) -> list[Portrait]:
    """Raises, naming the file and the reason, if it holds no face that is fit to enrol."""
    if is_video(path):
        return _from_video(path, finder)
    return [portrait_in(read_photo(path), finder, path)]


def portrait_in(picture: Picture, finder: FaceFinder, path: Path) -> Portrait:
    """``path`` only names the picture, in the portrait and in a refusal."""
    return _crop(picture, _subject(picture, finder.search(picture), path), path)


def _subject(picture: Picture, faces: list[Face], path: Path) -> Face:
    if not faces:
        raise MacegateError(f"{path}: no face was found; use a clear photo from the front.")
    if has_rival(faces):
        raise MacegateError(f"{path}: it shows two faces of like size; crop it to one.")
    if flaw := flaw_of(picture, faces[0].points):
        raise MacegateError(f"{path}: {_REMEDIES[flaw]}.")
    return faces[0]


def _crop(picture: Picture, face: Face, path: Path) -> Portrait:
    crop, points = head(picture, face)
    jpeg = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
    return Portrait(jpeg, points, path.name.encode(errors="replace").decode())


def _from_video(path: Path, finder: FaceFinder) -> list[Portrait]:
    """The sharpest usable frame of each of a few stretches of the video."""
    found: list[tuple[float, Portrait]] = []
    refusals, due = [], 0.0
    for frame in read_frames(path):
        if frame.time > MAX_VIDEO_SECONDS:
            raise MacegateError(f"{path} is over {MAX_VIDEO_SECONDS} seconds long; trim it.")
        if frame.time >= due and not is_black(frame.picture):
            due = frame.time + _VIDEO_STEP_SECONDS
            try:
                face = _subject(frame.picture, finder.scan(frame.picture), path)
            except MacegateError as refusal:
                refusals.append(str(refusal))
                continue
            sharp = sharpness(to_grey(register(frame.picture, face.points)))
            found.append((sharp, _crop(frame.picture, face, path)))
    if not found:
        raise MacegateError(
            max(refusals, key=refusals.count, default=f"{path} is all black; film it in light.")
        )
    stretches = np.array_split(np.arange(len(found)), min(_FROM_VIDEO, len(found)))
    return [max((found[i] for i in stretch), key=lambda f: f[0])[1] for stretch in stretches]
