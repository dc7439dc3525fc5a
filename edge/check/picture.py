"""The picture by which a camera is aimed."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2

from edge.arrays import Picture
from edge.check.finding import Finding, Result
from edge.check.view import View
from edge.errors import MacegateError
from edge.faces.register import to_colour
from edge.files import write_private

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_BGR = {Result.OK: (90, 220, 90), Result.WARNING: (0, 200, 255), Result.FAILED: (90, 90, 255)}
_LINE = 24
"""Pixels."""
_LEAST_WIDTH = 640


def annotated(view: View, findings: Sequence[Finding], near_pixels: int) -> Picture:
    """The frame, with the face's box, a square of the least size, and the findings underneath."""
    picture = to_colour(view.frame.picture).copy()
    height, width = picture.shape[:2]
    left, top = (width - near_pixels) // 2, (height - near_pixels) // 2
    cv2.rectangle(picture, (left, top, near_pixels, near_pixels), _WHITE, 1)
    if view.face:
        box = view.face.box.round().astype(int).tolist()
        cv2.rectangle(picture, box, _BGR[findings[-1].result], 2)
    lines = [(f"{finding.check}: {finding.detail}", _BGR[finding.result]) for finding in findings]
    lines.append(("The white square is the smallest face that starts a visit.", _WHITE))
    below, beside = _LINE * len(lines) + _LINE // 2, max(_LEAST_WIDTH - width, 0)
    page = cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=_BLACK)
    for number, (text, colour) in enumerate(lines, 1):
        origin = 8, height + _LINE * number
        cv2.putText(page, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)
    return page.astype("uint8")


def save(picture: Picture, path: Path) -> None:
    """For its owner's eyes alone; under sudo, that is whoever ran sudo."""
    try:
        write_private(path, cv2.imencode(path.suffix, picture)[1].tobytes())
        if os.geteuid() == 0 and "SUDO_UID" in os.environ:
            os.chown(path, int(os.environ["SUDO_UID"]), -1, follow_symlinks=False)
    except OSError as error:
        raise MacegateError(
            f"{path} cannot be written ({error.strerror}); give another --picture."
        ) from error
