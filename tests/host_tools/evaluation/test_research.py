"""Floors under the figures of docs/accuracy.md, with the built-in models on default settings."""

import numpy as np
import pytest

from host_tools.evaluation.report import open_set, summarise
from host_tools.evaluation.research import door_sets
from host_tools.evaluation.trial import run_trial
from host_tools.site.settings import DEFAULT_RISK
from host_tools.training.kit import Kit

KIT = Kit({}.get)


@pytest.fixture(scope="module")
def caltech(shared):
    return run_trial(shared / "data/door/caltech", KIT, door_sets.quietly)


def test_caltech_members_get_in_and_strangers_do_not(caltech):
    summary = summarise(caltech, DEFAULT_RISK)
    assert summary.eer < 1
    assert summary.open_set.members_accepted > 90
    assert (summary.open_set.wrong_person, summary.open_set.strangers_accepted) == (0, 0)


@pytest.mark.parametrize("people", [1, 5])
def test_the_risk_holds_for_small_sites(people, caltech):
    galleries = list(np.arange(len(caltech.members)).reshape(-1, people))
    result = open_set(caltech, galleries, DEFAULT_RISK)
    assert result.strangers_accepted <= DEFAULT_RISK
    assert result.members_accepted > 90


def test_the_risk_holds_for_200_people(shared, host):
    people = sorted((shared / "data/train/lfw").iterdir())[:42]
    host("init")
    host("enroll", "--folders", shared / "data/door/lfw/enroll")
    for person in people:
        host.run("enroll", person.name, person)
    assert host("train")["people"] >= 195
    lines = host("verify", shared / "data/door/caltech", shared / "data/door/nuaa")
    assert np.mean([line["decision"] == "accept" for line in lines]) <= DEFAULT_RISK / 100


def test_no_visit_at_one_camera_lets_in_the_wrong_person(shared):
    visits = door_sets.live_visits(shared / "data", KIT)
    accepts = [(clip[:4], p.name) for clip, found in visits.items() for p, _ in found if p]
    assert accepts
    assert all(shown == name for shown, name in accepts)
