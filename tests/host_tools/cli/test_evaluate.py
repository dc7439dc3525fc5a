import re
import shutil

import cv2
import pytest

from host_tools.demo.footage import DOORWAY


@pytest.fixture
def trial(orl, orl_people, tmp_path):
    folder = tmp_path / "trial"
    shutil.copytree(orl_people, folder / "enroll")
    for person in ("s1", "s2", "s3", "s4", "s5", "s30"):
        shutil.copytree(
            orl / person, folder / "probe" / person, ignore=shutil.ignore_patterns("[1-5].*")
        )
    return folder


def test_a_face_that_is_not_found_is_an_error(host, trial):
    before = host("evaluate", trial)
    assert (before["people"], before["probes"], before["not_judged"]) == (5, 30, 0)
    assert (before["open_set"]["strangers"], before["open_set"]["strangers_accepted"]) == (1, 0)
    assert before["open_set"]["strangers_upper_bound"] == pytest.approx(95)
    for path in (trial / "probe/s4").iterdir():
        cv2.imwrite(str(path), DOORWAY)
    after = host("evaluate", trial)
    assert after["not_judged"] == 5
    assert after["vr"] <= 80 < before["vr"]
    assert (after["worst_people"][0]["name"], after["worst_people"][0]["missed"]) == ("s4", 100)


def test_the_page_stands_alone_and_keeps_names_as_text(host, trial, tmp_path):
    for side in ("enroll", "probe"):
        (trial / side / "s1").rename(trial / side / "<b>x")
    host("evaluate", trial, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<svg" in page
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page
    assert not re.search(r'(src|href)="[^#]', page)


def test_the_sites_risk_is_used(trained, trial):
    trained("set", "--risk", "1")
    assert trained("evaluate", trial)["risk"] == 1


def test_a_folder_of_another_shape_is_one_line(host, orl):
    assert "enroll/" in host.refusal("evaluate", orl)
