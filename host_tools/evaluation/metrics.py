"""Error rates of a verifier, in percent. A higher score means more alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class ErrorCurve:
    """False accept and false reject rates at each threshold that changes one, loosest first."""

    far: NDArray[np.float64]
    frr: NDArray[np.float64]

    @classmethod
    def of(cls, genuine: ArrayLike, impostor: ArrayLike) -> "ErrorCurve":
        """A score of -inf stands for a face that was not found."""
        members, strangers = np.sort(genuine, axis=None), np.sort(impostor, axis=None)
        thresholds = np.r_[np.unique(np.r_[members, strangers]), np.inf]
        accepted = np.asarray(len(strangers) - np.searchsorted(strangers, thresholds))
        rejected = np.asarray(np.searchsorted(members, thresholds))
        return cls(100 * accepted / len(strangers), 100 * rejected / len(members))

    @property
    def eer(self) -> float:
        """The rate at which the two cross, by a straight line between neighbouring thresholds."""
        return float(np.interp(0, self.frr - self.far, self.frr))

    def frr_at(self, far: float) -> float:
        return float(self.frr[self.far <= far].min())

    def far_at(self, frr: float) -> float:
        return float(self.far[self.frr <= frr].min())

    @property
    def vr(self) -> float:
        """The share of genuine pairs accepted when 0.1% of impostor pairs are."""
        return 100 - self.frr_at(0.1)
