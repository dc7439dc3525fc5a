"""How strangers score with a given network and stack."""

import io
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.filters.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rarity is in decades: 3 is one comparison with a stranger in 1,000."""

    cohort: Cohort
    tail: Floats
    """(2, n): rising rarities, and the score that is so rare."""
    continuity: float
    """The cosine that few pictures of two different people reach."""
    witness: Floats
    """``Channels.witness`` of the network that this was measured with."""
    stack: bytes = b""
    """The ONNX graph that this was measured with. Held here, it cannot change on its own."""
    genuine: float = 0.0
    """The median score of a person against their other photos; 0 if nobody had enough."""

    @property
    def usual(self) -> float:
        """A little above the strangers' median."""
        return self.score_at(0.4)

    def score_at(self, rarity: float) -> float:
        return float(np.interp(rarity, *self._extended_tail()))

    def rarity_of(self, score: float) -> float:
        return float(np.interp(score, *self._extended_tail()[::-1]))

    def _extended_tail(self) -> Floats:
        """Past what was measured, each decade costs what the last did, up to two of them.

        Measured tails fall ever faster, so this errs toward rejecting.
        """
        rarities, scores = self.tail
        span = min(2, rarities[-1] / 2)
        slope = (scores[-1] - np.interp(rarities[-1] - span, rarities, scores)) / span
        return np.column_stack([self.tail, [rarities[-1] + 20, scores[-1] + 20 * slope]])

    def fits(self, witness: Floats) -> bool:
        """Rounding a network to 8 bits moves its witness by up to 1%, and it is still the same."""
        return witness.shape == self.witness.shape and bool(np.vdot(witness, self.witness) > 0.98)

    def stems_from(self, other: "Calibration") -> bool:
        """Whether this is ``other``, but for a stack that a site has fitted and its scores."""
        return self.fits(other.witness) and self.continuity == other.continuity

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(
            file,
            axes=self.cohort.axes.astype(np.float16),
            centroids=self.cohort.centroids.astype(np.float16),
            tail=self.tail,
            continuity=self.continuity,
            witness=self.witness,
            genuine=self.genuine,
            stack=np.frombuffer(self.stack, np.uint8),
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            held = {name: file[name].astype(np.float32) for name in file}
            stack = file["stack"].tobytes()
        cohort = Cohort(held["axes"], held["centroids"])
        continuity, genuine = float(held["continuity"]), float(held["genuine"])
        return cls(cohort, held["tail"], continuity, held["witness"], stack, genuine)
