"""What feeds the filter: patches of the grey face, or a network's maps of it."""

from typing import Literal

import numpy as np
from pydantic import Field

from edge.arrays import Floats, Picture
from edge.errors import MacegateError
from edge.faces.register import FACE_POINTS, FACE_SIZE, register, to_colour, to_grey
from edge.filters.correlation import planes_of
from edge.filters.patches import PatchGrid
from edge.runtime import open_graph
from edge.schema import Schema

_Point = tuple[float, float]


class Sidecar(Schema):
    """How a face network wants its input."""

    size: int = Field(ge=16, le=512, description="Side of the square input, in pixels.")
    colour: Literal["grey", "bgr", "rgb"] = Field(description="Grey fills every input plane.")
    offset: float = Field(default=0, description="Taken from each pixel of 0 to 255.")
    scale: float = Field(default=1, gt=0, description="Then multiplies each pixel.")
    landmarks: tuple[_Point, _Point, _Point, _Point, _Point] = Field(
        description="x and y, in pixels, of the eyes, nose and mouth corners; left one first."
    )


GREY_FACE = Sidecar(size=FACE_SIZE, colour="grey", landmarks=FACE_POINTS.tolist())
_TEST_CARD = (128 + 60 * np.sin(np.mgrid[:FACE_SIZE, :FACE_SIZE] / 3).sum(0)).astype(np.uint8)


def unit(vectors: Floats, axis: int | None = -1) -> Floats:
    length = np.sqrt(np.square(vectors).sum(axis, keepdims=True))
    return np.asarray(vectors / np.maximum(length, 1e-20), np.float32)


class Channels:
    """Turns a face into maps of unit length. With no ``model`` they are patches of pixels."""

    def __init__(self, model: bytes | None, sidecar: Sidecar = GREY_FACE) -> None:
        self.model, self.sidecar = model, sidecar
        self._landmarks = np.array(sidecar.landmarks, np.float32)
        self._source = (
            PatchGrid(FACE_SIZE, 6) if model is None else open_graph(model, "face network")
        )
        try:
            if not isinstance(self._source, PatchGrid):
                (graph_input,) = self._source.get_inputs()
                self._input: str = graph_input.name
                self._planes = 1 if graph_input.shape[1] == 1 else 3
            self.witness = self.maps(_TEST_CARD, FACE_POINTS)
            """The maps of a test card, which tell networks apart whatever their files' bytes."""
            channels, height, width = self.witness.shape
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise MacegateError(
                f"The face network does not turn a {sidecar.size}x{sidecar.size} float face, "
                "channels first, into an embedding or maps; check the file and its sidecar."
            ) from error
        self.shape = (channels, height, width)

    def maps(self, picture: Picture, points: Floats) -> Floats:
        """(channels, height, width) for the face at ``points``. An embedding is a 1x1 map."""
        return self.maps_of_face(register(picture, points, self._landmarks, self.sidecar.size))

    def maps_of_face(self, face: Picture) -> Floats:
        """For a face that is already registered as the sidecar asks."""
        if isinstance(self._source, PatchGrid):
            return unit(planes_of(self._source.spectra(to_grey(face)), self._source.padded), None)
        if self.sidecar.colour == "grey":
            planes = np.repeat(to_grey(face)[None], self._planes, 0)
        else:
            planes = to_colour(face).transpose(2, 0, 1)[
                :: 1 if self.sidecar.colour == "bgr" else -1
            ]
        blob = (
            planes[None].astype(np.float32, order="C") - self.sidecar.offset
        ) * self.sidecar.scale
        out = np.asarray(self._source.run(None, {self._input: blob})[0][0], np.float32)
        return unit(out[:, None, None] if out.ndim == 1 else out, None)
