"""The camera, the light, and the face of whoever stands at the door."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from edge.cameras.attention import DIM, GLARING, face_level
from edge.cameras.base import Camera, Frame
from edge.cameras.sources import borrow_camera, open_camera
from edge.check.finding import Finding, Result
from edge.config import EdgeConfig
from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.faces.detect_graph import Face
from edge.faces.quality import Flaw, flaw_of
from edge.faces.register import to_grey
from edge.faces.track import is_black

_DARK_SCENE = 40
"""Grey, of the brightest twentieth of the picture."""
_BRIGHT_BEHIND = 3
"""Times the face's level."""
_TURNS = 0, 90, 180, 270


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    face: Face | None
    findings: tuple[Finding, Finding]
    """Of the light and the face."""

    @property
    def merit(self) -> tuple[bool, int, float]:
        sound = sum(finding.result is Result.OK for finding in self.findings)
        return self.face is not None, sound, self.frame.time


def check_view(
    config: EdgeConfig, finder: FaceFinder, seconds: float
) -> tuple[list[Finding], View | None]:
    """Watch until the view is good, or for ``seconds``, and report on the best frame."""
    try:
        borrowed = borrow_camera(config.camera.source)
        with closing(borrowed or open_camera(config.camera)) as camera:
            view = _best_view(camera, config, finder, seconds)
    except MacegateError as error:
        skipped = (
            Finding(name, Result.SKIPPED, "It needs the camera.") for name in ("light", "face")
        )
        return [Finding.problem("camera", error), *skipped], None
    height, width = view.frame.picture.shape[:2]
    lent = ", lent by the running door with the settings that it started with" if borrowed else ""
    light, face = view.findings
    if view.face is None and (turn := _turn_that_shows_a_face(view.frame, finder)):
        face = _on_its_side(config, turn)
    return [Finding("camera", Result.OK, f"Frames of {width}x{height}{lent}."), light, face], view


def _best_view(camera: Camera, config: EdgeConfig, finder: FaceFinder, seconds: float) -> View:
    best = None
    for frame in _frames(camera, seconds):
        face = next(iter(finder.scan(frame.picture)), None)
        if face:
            frame.attend(face.box)
        view = View(frame, face, (_light(frame, face), _face(frame, face, config)))
        best = view if best is None or view.merit > best.merit else best
        if all(finding.result is Result.OK for finding in view.findings):
            return view
    if (health := camera.health) not in ("ok", "ended"):
        raise MacegateError(health)
    if best is None:
        raise MacegateError("The camera gave no frame in time; run this again with more --seconds.")
    return best


def _frames(camera: Camera, seconds: float) -> Iterator[Frame]:
    """A camera that is still starting is given until it reports a frame or a fault."""
    deadline = time.monotonic() + seconds
    while True:
        health = camera.health
        if frame := camera.newest(0.1):
            yield frame
        if health == "ended" or (health != "starting" and time.monotonic() > deadline):
            return


def _light(frame: Frame, face: Face | None) -> Finding:
    if is_black(frame.picture):
        return Finding.problem("light", "The picture is black; uncover the lens, or add a lamp.")
    scene = float(np.percentile(to_grey(frame.picture[::4, ::4]), 95))
    level = face_level(frame.picture, face.box) if face else None
    if face is None or level is None:
        if scene < _DARK_SCENE:
            return Finding.warning("light", "The doorway is dark; add a lamp beside the camera.")
        return Finding("light", Result.OK, "The doorway is lit.")
    flaw = flaw_of(*frame.close_up(face.points))
    result = Result.FAILED if flaw in (Flaw.TOO_DARK, Flaw.WASHED_OUT) else Result.WARNING
    said = f"The face is at {level:.0f} of 255"
    if flaw is Flaw.WASHED_OUT or level > GLARING:
        line = f"{said}, and washed out; shade it, or lower camera.exposure_stops."
    elif flaw is not Flaw.TOO_DARK and level >= DIM:
        return Finding("light", Result.OK, f"{said}.")
    elif scene > max(_BRIGHT_BEHIND * level, GLARING / 2):
        line = (
            f"{said}, against a bright background; turn the camera from the daylight, "
            "light the face, or raise camera.exposure_stops."
        )
    else:
        line = f"{said}, which is dim; add a lamp beside the camera."
    return Finding.problem("light", line, result)


def _face(frame: Frame, face: Face | None, config: EdgeConfig) -> Finding:
    if face is None:
        return Finding.warning(
            "face", "No face was seen; stand where a visitor would, and run this again."
        )
    if turn := _turn_to_upright(face):
        return _on_its_side(config, turn)
    said, near = f"The face is {face.size:.0f} pixels", config.visit.near_pixels
    flaw = flaw_of(*frame.close_up(face.points))
    if face.size < near or flaw is Flaw.TOO_SMALL:
        return Finding.problem(
            "face",
            f"{said}, too small for a visit, which starts at {near}; bring the camera nearer to "
            "where people stand, or raise camera.width and camera.height.",
        )
    if flaw is Flaw.BLURRED:
        return Finding.problem(
            "face", f"{said}, but blurred; clean the lens, and focus it (camera.focus_metres)."
        )
    corner, extent = face.box[:2], face.box[2:]
    if (corner < 0).any() or (corner + extent > frame.picture.shape[1::-1]).any():
        return Finding.warning(
            "face", f"{said}, but cut off; aim the camera at it, with the help of --picture."
        )
    return Finding("face", Result.OK, f"{said}, and a visit starts at {near}.")


def _on_its_side(config: EdgeConfig, turn: int) -> Finding:
    rotation = (config.camera.rotation + turn) % 360
    return Finding.problem(
        "face",
        f"The picture is not upright; set camera.rotation = {rotation}, and restart the door.",
    )


def _turn_to_upright(face: Face) -> int:
    """Degrees clockwise."""
    across, down = face.points[1] - face.points[0]
    return _TURNS[round(-np.arctan2(down, across) / (np.pi / 2)) % 4]


def _turn_that_shows_a_face(frame: Frame, finder: FaceFinder) -> int:
    for turn in _TURNS[1:]:
        faces = finder.scan(np.ascontiguousarray(np.rot90(frame.picture, -turn // 90)))
        if faces and not _turn_to_upright(faces[0]):
            return turn
    return 0
