"""Seeded pairs of pictures, for comparing image against image."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Pairs:
    """Indices (pairs, 2) into a set's faces. No pair repeats, and none holds one picture twice."""

    faces: NDArray[np.intp]
    genuine: NDArray[np.bool_]

    @classmethod
    def among(cls, people: NDArray[np.intp], chosen: NDArray[np.intp]) -> "Pairs":
        """Every unordered pair of the faces whose person is one of ``chosen``."""
        own = np.flatnonzero(np.isin(people, chosen))
        faces = own[np.column_stack(np.triu_indices(len(own), 1))]
        return cls(faces, people[faces[:, 0]] == people[faces[:, 1]])

    def __len__(self) -> int:
        return len(self.faces)

    def __getitem__(self, which: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.faces[which], self.genuine[which])

    def sample(self, most: int, seed: int, genuine_share: float | None = None) -> "Pairs":
        """At most that many, at least one of each kind. Their own share, unless one is given."""
        if most >= len(self):
            return self
        share = float(self.genuine.mean()) if genuine_share is None else genuine_share
        random = np.random.default_rng(seed)
        same = random.permutation(np.flatnonzero(self.genuine))
        same = same[: min(max(round(most * share), 1), most - 1)]
        other = random.permutation(np.flatnonzero(~self.genuine))[: most - len(same)]
        return self[np.sort(np.r_[same, other])]

    def split(self, size: int) -> list["Pairs"]:
        return [self[start : start + size] for start in range(0, len(self), size)]
