import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.filters.channels import unit
from edge.filters.cohort import NO_COHORT
from edge.models import builtin
from host_tools.training.calibration import Calibration
from host_tools.training.kit import Kit
from host_tools.training.strangers import centroids

SHIPPED = [Calibration.from_bytes(builtin(f"{n}.npz")) for n in ("learned", "pixels", "intel-0095")]


@given(st.sampled_from(SHIPPED), st.floats(0.1, 15))
def test_rarity_and_score_are_inverses(calibration, rarity):
    assert calibration.rarity_of(calibration.score_at(rarity)) == pytest.approx(rarity, abs=1e-3)


def test_an_exponential_tail_is_extended_exactly():
    decades = np.linspace(1, 4, 7)
    calibration = Calibration(NO_COHORT, np.array([decades, 3 * decades]), 0, np.zeros(1))
    assert calibration.score_at(9) == pytest.approx(27)


def test_each_calibration_fits_its_own_channels_alone():
    for place, files in enumerate([{}, {"network": b""}]):
        witness = Kit(files.get).channels.witness
        assert [c.fits(witness) for c in SHIPPED] == [i == place for i in range(3)]


def test_no_centroid_is_one_face():
    faces = unit(np.random.default_rng(0).normal(size=(300, 256)))
    assert (centroids(faces, 100) @ faces.T).max() < 0.75
