"""The [camera] section of a door's config."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator

from edge.schema import Schema


def without_secrets(source: str) -> str:
    """A source that is fit to print. Some cameras take a password in the path, so that goes too."""
    address = re.match(r"(\s*\w+:/+)?(?:.*@)?([^/?#]*)", source, re.DOTALL)
    if address is None or not (address[1] or re.search(r":.*@", source, re.DOTALL)):
        return source
    if re.search(r"[/?#].*@", source[len(address[1] or "") :], re.DOTALL):
        return f"{address[1] or ''}..."  # no telling whether that @ ends a password or is in one
    return f"{address[1] or ''}{address[2]}"


class CameraSettings(Schema):
    source: str = Field(
        "picamera",
        min_length=1,
        repr=False,
        description="picamera, a device number or path, an rtsp:// address, a video or a folder.",
    )
    width: int = Field(
        640, ge=64, le=4096, multiple_of=2, description="Pixels, before rotation (Pi and USB)."
    )
    height: int = Field(
        480, ge=64, le=4096, multiple_of=2, description="Pixels, before rotation (Pi and USB)."
    )
    fps: float = Field(15, ge=1, le=120, description="Frames a second (Pi and USB).")
    rotation: Literal[0, 90, 180, 270] = Field(
        0, description="Degrees to turn each frame clockwise, so that faces are upright."
    )
    loop: bool = Field(False, description="Play a video or folder again and again.")
    max_exposure_ms: float = Field(
        33, ge=8, le=1000, description="The longest exposure; less means less blur (Pi)."
    )
    exposure_stops: float = Field(
        0, ge=-8, le=8, description="Always added to the automatic exposure (Pi)."
    )
    face_stops: float = Field(
        3, ge=0, le=8, description="How far a dim or glaring face may move the exposure (Pi)."
    )
    face_detail: int = Field(
        2, ge=1, le=4, description="Faces are cut from a picture this many times as wide (Pi)."
    )
    focus_metres: float = Field(
        0.7, ge=0.1, description="The distance at which a motorised lens is fixed (Pi)."
    )

    @field_validator("source", mode="before")
    @classmethod
    def _device_number_as_text(cls, source: object) -> object:
        return str(source) if type(source) is int and source >= 0 else source

    def with_source(self, source: str | None) -> Self:
        """As ``--source`` changes it."""
        return self if source is None else self.model_copy(update={"source": source})
