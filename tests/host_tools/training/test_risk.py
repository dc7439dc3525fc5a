from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.filters.channels import unit
from edge.models import builtin
from host_tools.training.calibration import Calibration
from host_tools.training.risk import thresholds
from host_tools.training.template import gallery_of, make_template

INTEL = Calibration.from_bytes(builtin("intel-0095.npz"))


def gallery(people, shared_look=0.0):
    rng = np.random.default_rng(0)
    maps = unit(shared_look * rng.normal(size=256) + rng.normal(size=(people, 256)))
    templates = [make_template(m.reshape(1, 256, 1, 1), INTEL.cohort) for m in maps]
    return gallery_of(templates, INTEL.cohort, (256, 1, 1))


@given(st.floats(0.0001, 10), st.integers(0, 12))
def test_half_the_risk_raises_the_thresholds_and_a_visit_needs_more_than_a_still(risk, people):
    base, safer = (thresholds(gallery(people), INTEL, r) for r in (risk, risk / 2))
    assert base.turned <= base.still < safer.still < safer.visit
    assert INTEL.rarity_of(safer.still) - INTEL.rarity_of(base.still) == pytest.approx(
        0.301, abs=0.01
    )


def rarity(gallery):
    return INTEL.rarity_of(thresholds(gallery, INTEL, 0.1).still)


def test_ten_times_the_people_need_a_score_ten_times_as_rare(monkeypatch):
    monkeypatch.setattr("host_tools.training.risk.crowding", lambda *_: 0)
    assert rarity(gallery(200)) - rarity(gallery(20)) == pytest.approx(1, abs=0.01)


def test_no_gallery_has_a_lower_threshold_than_one_of_four():
    assert min(rarity(gallery(n)) for n in range(5, 12)) >= rarity(gallery(4)) - 0.01


def test_members_who_resemble_each_other_raise_the_threshold():
    assert rarity(gallery(20, shared_look=0.8)) > rarity(gallery(20)) + 0.5


def test_a_gallery_too_small_to_tell_gets_the_widest_margin():
    assert rarity(gallery(2)) >= rarity(gallery(200, shared_look=2)) - 2.01


def test_only_a_network_with_room_to_spare_gets_a_wider_margin():
    weak, fair, strong = (
        thresholds(gallery(20), replace(INTEL, genuine=INTEL.score_at(rarity)), 0.1).still
        for rarity in (3, 6, 12)
    )
    assert weak == fair < strong
