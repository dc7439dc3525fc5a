"""How well scores tell genuine pairs from impostors, and which of two stacks is the better."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from host_tools.evaluation.metrics import ErrorCurve


@dataclass(frozen=True)
class Separation:
    eer: float
    vr: float
    fisher: float
    """The squared distance of the two classes' means, over the sum of their variances."""

    @classmethod
    def of(cls, scores: Floats, genuine: NDArray[np.bool_]) -> "Separation":
        same, other = scores[genuine].astype(np.float64), scores[~genuine].astype(np.float64)
        curve = ErrorCurve.of(same, other)
        fisher = (same.mean() - other.mean()) ** 2 / (same.var() + other.var() + 1e-30)
        return cls(curve.eer, curve.vr, float(fisher))

    @property
    def errors(self) -> float:
        """EER plus the false rejects at 0.1% false accepts, in percent."""
        return self.eer + 100 - self.vr

    def beats(self, others: Sequence["Separation"]) -> bool:
        """Whether it is no worse than any of them in EER or VR, and better than each in one."""
        return all(self.eer <= o.eer and self.vr >= o.vr and self.errors < o.errors for o in others)


def best_depth(by_depth: Sequence[Separation]) -> int:
    """The deepest stack that beats every shorter one, which keeps out figure 5's hard impostors."""
    return max(depth for depth, found in enumerate(by_depth) if found.beats(by_depth[:depth]))
