"""The ways in which a layer can turn its filter's output into a refinement (section 2.1)."""

from enum import StrEnum
from itertools import product
from typing import NamedTuple


class Refinement(StrEnum):
    COMBINED = "cr"
    """Figure 3a: one refinement from the sum of the outputs, added to every plane."""
    INDIVIDUAL = "ir"
    """Figure 3b: each plane gets a refinement from its own output."""


class Nonlinearity(StrEnum):
    RELU = "relu"
    PCE = "pce"
    TANH = "tanh"
    SIGMOID = "sigmoid"


class Variant(NamedTuple):
    refinement: Refinement
    nonlinearity: Nonlinearity

    def __str__(self) -> str:
        return f"{self.refinement}-{self.nonlinearity}"


ALL_VARIANTS = tuple(Variant(*pair) for pair in product(Refinement, Nonlinearity))
DYNAMIC = "dyn"
METHODS = {DYNAMIC: ALL_VARIANTS} | {str(variant): (variant,) for variant in ALL_VARIANTS}
"""What training may choose from. Offering all is the paper's dynamic refinement (section 2.2)."""
