"""The paper's filter on a 64x64 face, beside OpenCV's."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Picture
from edge.errors import MacegateError
from edge.faces.register import FACE_SIZE
from edge.filters.correlation import correlate, psr, spectra_of
from host_tools.evaluation.bench.timing import Stopwatch
from host_tools.orl import orl_folder
from host_tools.site.photos import read_photo
from host_tools.training.mace import design

TEMPLATES = {"mace_1to1": 1, "mace_gallery": 100}
_SIZE = (FACE_SIZE, FACE_SIZE)
_CONTRIB = "opencv-contrib-python-headless"


def contrib_python() -> Path:
    """OpenCV's contrib build clashes with ours, so it gets an environment in the user's cache."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "macegate/contrib"
    python = folder / "bin/python"
    if not (folder / "ready").exists():
        for command in (
            [sys.executable, "-m", "venv", folder],
            [python, "-m", "pip", "install", _CONTRIB],
        ):
            if subprocess.run(list(map(str, command)), capture_output=True, check=False).returncode:  # noqa: S603
                raise MacegateError(
                    f"Cannot install {_CONTRIB} into {folder}; check the network, or give --alone."
                )
        (folder / "ready").touch()
    return python


def _faces() -> Picture:
    """(100, 4, 64, 64): three ORL pictures to train each template, and one to probe it."""
    files = [[f"s{n % 40 + 1}/{n // 40 * 3 + i}.pgm" for i in (1, 2, 3, 4)] for n in range(100)]
    return np.array(
        [[cv2.resize(read_photo(orl_folder() / f), _SIZE) for f in own] for own in files]
    )


@contextmanager
def _opencv(python: Path | None, faces: Picture) -> Iterator[Callable[[int], list[float]] | None]:
    if python is None:
        yield None
        return
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, faces)
        command = [str(python), "-I", str(Path(__file__).with_name("opencv_worker.py")), file.name]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as worker:  # noqa: S603

            def ask(templates: int) -> list[float]:
                print(templates, file=worker.stdin, flush=True)
                if not (worker.stdout and (answer := worker.stdout.readline())):
                    raise MacegateError(f"OpenCV's MACE failed; delete {python.parents[1]}.")
                return list(json.loads(answer))

            yield ask


def time_mace(watch: Stopwatch, peer_python: Path | None, rounds: int) -> None:
    faces = _faces()
    filters = np.array([design(own[:-1, None].astype(np.float32)) for own in faces])
    with _opencv(peer_python, faces) as peer:
        for _ in range(rounds):
            for name, count in TEMPLATES.items():
                for probe in faces[:, -1:]:
                    with watch.timing(name):
                        psr(correlate(filters[:count], spectra_of(probe.astype(np.float32)), _SIZE))
                if peer:
                    watch.seconds[f"{name}, peer"] += peer(count)
