"""The figures that the papers print, in percent. They are only ever shown beside ours."""

from typing import NamedTuple


class Errors(NamedTuple):
    """A column of Tables 1 to 4 in the MACE paper."""

    far_at_frr_0: float
    eer: float
    frr_at_far_0: float


AMP_PEOPLE = 13
AMP_PICTURES = 75

# Savvides, Vijaya Kumar and Khosla (2002), by method and number of training pictures. People count
# from 1, and those left out made no error.
_AMP_ERRORS: dict[tuple[str, int], dict[int, Errors]] = {
    ("mace", 3): {2: Errors(1.3, 0.9, 0.2), 5: Errors(1, 1, 2.6)},
    ("mace", 5): {2: Errors(2.4, 1.3, 2.6)},
    ("mace", 25): {},
    ("iesm", 3): {2: Errors(5.3, 3.5, 8), 3: Errors(2.6, 2.1, 10.6), 8: Errors(7.6, 5.4, 14.7)},
    ("iesm", 5): {8: Errors(1.5, 1.3, 9)},
    ("iesm", 25): {},
}


def amp_errors(method: str, pictures: int) -> list[Errors]:
    erring = _AMP_ERRORS[method, pictures]
    return [erring.get(person + 1, Errors(0, 0, 0)) for person in range(AMP_PEOPLE)]


class Rates(NamedTuple):
    eer: float
    vr: float


# Smereka, Boddeti, Vijaya Kumar and Rodriguez: layers 0 to 3 from the tables in figure 4, and the
# best of dynamic refinement, which is layer 2 of a 6x6 grid.
YALE_BEST_CR = (Rates(8.42, 64.74), Rates(1.84, 94.62), Rates(2.79, 82.89), Rates(5.21, 42.06))
YALE_BEST_IR = (Rates(8.33, 66.71), Rates(3.78, 84.30), Rates(4.62, 85.18), Rates(5.38, 84.19))
YALE_BEST_DYN = Rates(2.52, 92.11)
YALE_BEST = min(YALE_BEST_CR)
