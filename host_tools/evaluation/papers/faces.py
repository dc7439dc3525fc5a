"""A research set of faces that are already registered, with a folder for each person."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Picture
from edge.errors import MacegateError
from host_tools.site.photos import people_folders, read_photo


@dataclass(frozen=True)
class FaceSet:
    """Grey faces (n, size, size) from 0 to 255, and for each the index of its person's name."""

    faces: Floats
    people: NDArray[np.intp]
    names: tuple[str, ...]

    @classmethod
    def read(cls, folder: Path, size: int, *, min_people: int, min_pictures: int) -> "FaceSet":
        """People and their pictures come in the order of their names."""
        found = {name: _faces_among(paths) for name, paths in people_folders(folder).items()}
        files = {name: paths for name, paths in found.items() if paths}
        if len(files) < min_people:
            raise MacegateError(
                f"This experiment needs {min_people} people, and {folder} has {len(files)}; "
                "name a folder that holds one folder of pictures for each person."
            )
        for name, paths in files.items():
            if len(paths) < min_pictures:
                raise MacegateError(
                    f"This experiment needs {min_pictures} pictures of each person, and "
                    f"{folder / name} has {len(paths)}; add more, or move that folder away."
                )
        faces = [_square(read_photo(path), size) for paths in files.values() for path in paths]
        people = np.repeat(np.arange(len(files)), [len(paths) for paths in files.values()])
        return cls(np.stack(faces), people, tuple(files))


def _faces_among(paths: list[Path]) -> list[Path]:
    # Yale B is published with one unlit background shot for each person, which shows no face.
    return [path for path in paths if not path.stem.endswith("_Ambient")]


def _square(picture: Picture, size: int) -> Floats:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture
    resized = cv2.resize(grey.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA)
    return np.asarray(resized, np.float32)
