"""How strangers score with a given network, and the thresholds that follow from a risk."""

import io
from dataclasses import asdict, dataclass

import numpy as np

from edge.access.verdict import Thresholds
from edge.access.visit import TRIES
from edge.arrays import Floats

CAMERA_MARGIN = 5.0
"""Strangers who share the members' camera and light pass more often than web photos suggest."""
_TURNED_RATE = 1e-3


@dataclass(frozen=True, eq=False)
class Calibration:
    cohort: Floats
    """Unit centroids of several strangers each, never one face. Empty for pixels."""
    tail: Floats
    """(2, n): minus log10 of a share of strangers' comparisons, and the score that they reach."""
    continuity: Floats
    """One number: the cosine that few pictures of two different people reach."""
    witness: Floats
    """``Channels.witness`` of the network that this was measured with."""

    def score_at(self, rate: float) -> float:
        """The score that this share of comparisons with strangers reach.

        Past the rarest share that was measured, each tenfold costs what the last one did. Real
        tails fall faster than that, so this errs toward rejecting.
        """
        decades, scores = self.tail
        wanted = -np.log10(rate)
        slope = scores[-1] - np.interp(decades[-1] - 1, decades, scores)
        return float(np.interp(wanted, decades, scores) + slope * max(wanted - decades[-1], 0))

    def thresholds(self, risk: float, people: int) -> Thresholds:
        """``risk`` is in percent. A stranger has one chance against each of ``people``."""
        rate = risk / 100 / max(people, 1) / CAMERA_MARGIN
        visit = self.score_at(rate / TRIES)
        return Thresholds(
            still=self.score_at(rate),
            visit=visit,
            turned=min(self.score_at(_TURNED_RATE), visit),
            lead=self.score_at(1e-4) - self.score_at(1e-3),
            continuity=float(self.continuity),
        )

    def fits(self, witness: Floats) -> bool:
        return witness.shape == self.witness.shape and bool(np.vdot(witness, self.witness) > 0.999)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **(asdict(self) | {"cohort": self.cohort.astype(np.float16)}))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            return cls(**{name: stored[name].astype(np.float32) for name in stored})
