"""The protocol of Savvides, Vijaya Kumar and Khosla (2002): MACE and IESM on the AMP faces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from edge.filters.correlation import correlate, psr, spectra_of
from host_tools.evaluation.iesm import Subspace
from host_tools.evaluation.metrics import ErrorCurve
from host_tools.evaluation.papers.faces import FaceSet
from host_tools.evaluation.papers.published import AMP_PICTURES, Errors
from host_tools.training.mace import design

SIZE = 64
TRAINING = ((1, 21, 41), (0, 1, 2, 3, 4), tuple(range(0, AMP_PICTURES, 3)))
"""Each person's training pictures in the three runs, counted from 0 as the files are."""


@dataclass(frozen=True)
class Run:
    """One method trained on one choice of pictures, and tried on all, those included."""

    method: str
    training: tuple[int, ...]
    faces: FaceSet
    measures: NDArray[np.float64]
    """(people, faces): the PSR for "mace", the reconstruction error for "iesm"."""

    @cached_property
    def errors(self) -> list[Errors]:
        """Each person's error rates, at thresholds of their own."""
        scores = self.measures if self.method == "mace" else -self.measures
        curves = (
            ErrorCurve.of(row[own], row[~own]) for row, own in zip(scores, self.own, strict=True)
        )
        return [Errors(curve.far_at(0), curve.eer, curve.frr_at(0)) for curve in curves]

    @property
    def own(self) -> NDArray[np.bool_]:
        """(people, faces): whether the face is that person's."""
        return np.asarray(np.arange(len(self.measures))[:, None] == self.faces.people)


def read_amp(folder: Path) -> FaceSet:
    return FaceSet.read(folder, SIZE, min_people=2, min_pictures=AMP_PICTURES)


def mace_runs(faces: FaceSet) -> Iterator[Run]:
    """Both methods with 3, 5 and 25 training pictures."""
    spectra = spectra_of(faces.faces[:, None])
    methods: dict[str, Callable[[Floats], NDArray[np.floating]]] = {
        "mace": lambda shown: psr(correlate(design(shown[:, None]), spectra, (SIZE, SIZE))),
        "iesm": lambda shown: Subspace.of(shown).errors(faces.faces),
    }
    albums = [faces.faces[faces.people == person] for person in range(len(faces.names))]
    for method, measure in methods.items():
        for training in TRAINING:
            measures = [measure(album[list(training)]) for album in albums]
            yield Run(method, training, faces, np.array(measures, np.float64))
