"""The individual eigenface subspace method, the baseline of the MACE paper.

Equations are those of Savvides, Vijaya Kumar and Khosla (2002).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats


@dataclass(frozen=True)
class Subspace:
    """One person's mean face (pixels,) and orthonormal eigenfaces (m, pixels)."""

    mean: NDArray[np.float64]
    eigenfaces: NDArray[np.float64]

    @classmethod
    def of(cls, faces: Floats, variance: float = 0.99) -> "Subspace":
        """The fewest eigenfaces that hold this share of n faces' variance (equations 3, 4, 6)."""
        rows = faces.reshape(len(faces), -1).astype(np.float64)
        mean = rows.mean(0)
        _, singular, eigenfaces = np.linalg.svd(rows - mean, full_matrices=False)
        held = np.r_[0, np.cumsum(singular**2)]
        return cls(mean, eigenfaces[: np.searchsorted(held, variance * held[-1])])

    def errors(self, faces: Floats) -> NDArray[np.float64]:
        """The squared distance of each of n faces from its reconstruction (equations 5 and 7)."""
        rows = faces.reshape(len(faces), -1) - self.mean
        residue = rows - rows @ self.eigenfaces.T @ self.eigenfaces
        return np.asarray(np.einsum("np,np->n", residue, residue))
