import shutil
from dataclasses import replace

import numpy as np
import pytest

from edge.faces.register import FACE_POINTS
from edge.filters.stack import StackRunner
from host_tools.site.store import open_site
from host_tools.training.kit import Kit
from host_tools.training.spoil import Spoil, spoil
from tests.rig import InProcessHost


@pytest.mark.parametrize("files", [{}, {"network": b""}], ids=["learned", "pixels"])
def test_each_shipped_stack_has_a_layer_that_changes_its_planes(files):
    stack = StackRunner(Kit(files.get).calibration.stack)
    planes = np.random.default_rng(0).normal(0, 0.1, (1, *stack.shape)).astype(np.float32)
    planes[..., 0, 0] += 0.7  # a good match
    before, after, *_ = stack.trace(planes)[0]
    assert np.abs(after - before).max() > 0.01


@pytest.mark.parametrize("shape", [(64, 64), (64, 64, 3)])
@pytest.mark.parametrize("how", Spoil)
def test_spoiling_changes_a_copy(how, shape):
    clean = np.full(shape, 250, np.uint8)
    picture, points = spoil((clean, FACE_POINTS), how, np.random.default_rng(0))
    assert (clean == 250).all()
    assert ((picture == 250).all() and (points == FACE_POINTS).all()) == (how is Spoil.CLEAN)


def test_a_small_site_is_told_what_its_own_stack_needs(trained):
    assert "40 people" in trained.refusal("train", "--fit-stack")


@pytest.fixture(scope="module")
def large(orl, tmp_path_factory):
    host = InProcessHost(tmp_path_factory.mktemp("large"))
    shutil.copytree(orl, host.folder / "people", ignore=shutil.ignore_patterns("[4-9].*", "10.*"))
    host("init", "--channels", "pixels")
    host("enroll", "--folders", host.folder / "people")
    return host


def kit_of(host):
    with open_site(host.folder / "site") as site:
        return Kit(site.file)


def test_a_sites_stack_replaces_a_worse_one_alone_and_lowers_no_threshold(large, orl):
    stackless = replace(kit_of(large).calibration, stack=b"")
    with open_site(large.folder / "site") as site:
        site.put_files({"calibration": stackless.to_bytes()})
    before = large("train")["thresholds"]

    fitted = large("train", "--fit-stack")
    assert fitted["stack_fitted"]
    assert fitted["thresholds"]["still"] >= before["still"]
    assert kit_of(large).calibration.stack
    assert large("verify", orl / "s4/1.pgm")[0]["person"] == "s4"

    again = large("train", "--fit-stack")
    assert (again["stack_fitted"], again["thresholds"]) == (False, fitted["thresholds"])
    large("set", "--channels", "learned")
    assert kit_of(large).calibration.stack == Kit({}.get).calibration.stack
