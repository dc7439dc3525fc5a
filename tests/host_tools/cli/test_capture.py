"""Whom the faces go to. tests/end_to_end/test_access.py takes them from a real door."""

from unittest import mock

import pytest

from edge.faces.detect import FaceFinder
from edge.models import builtin
from host_tools.site.portraits import portraits_from


@pytest.fixture
def capture(trained, orl, tmp_path):
    """The arguments of a capture that sees s4, and is agreed to."""
    faces = portraits_from(orl / "s4/6.pgm", FaceFinder(builtin("finder.onnx")))
    trained("people", "edit", "s4", "--name", "Ann Lee (0042)", "--staff-number", "0042")
    with (
        mock.patch("host_tools.fleet.orders.capture_faces", return_value=faces),
        mock.patch("host_tools.cli.capture._agrees", return_value=True),
    ):
        yield "capture", "--door", "front", "--preview", tmp_path / "faces.jpg"


def test_a_staff_number_adds_to_its_holder(trained, capture):
    assert trained(*capture, "0042")["name"] == "Ann Lee (0042)"
    assert len(trained("people", "list")) == 5
    assert len(trained("people", "show", "0042")["photos"]) == 6


def test_a_name_without_its_number_makes_no_second_record(trained, capture):
    assert "could mean Ann Lee (0042)" in trained.refusal(*capture, "Ann Lee")
