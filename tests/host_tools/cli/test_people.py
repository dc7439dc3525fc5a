import json
import unicodedata

import cv2
import pytest


@pytest.mark.parametrize(
    "name", ["Zoë", "김민준", "O'Brien", "a/+#", "=1+1", "[red]<b>x</b>", "../up"]
)
def test_a_name_stays_text(name, trained, orl, tmp_path):
    typed = unicodedata.normalize("NFD", name)
    trained("enroll", typed, orl / "s9/1.pgm", orl / "s9/2.pgm")
    trained("train")
    assert trained("verify", orl / "s9/1.pgm", "--as", typed)[0]["person"] == name
    assert name in trained.run("people", "list").stdout
    trained("people", "export", name, "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/person.json").read_bytes())["name"] == name
    assert len(list((tmp_path / "out").glob("*.jpg"))) == 2
    trained("people", "remove", name)
    assert trained("verify", orl / "s9/1.pgm")[0]["person"] is None


def test_a_rename_keeps_the_id_and_cannot_take_a_name_in_use(trained, orl):
    before = trained("people", "show", "s4")
    assert "already" in trained.refusal("people", "edit", "s4", "--name", "S5")
    assert trained("people", "edit", "s4", "--name", "Ade")["id"] == before["id"]
    trained("train")
    assert trained("verify", orl / "s4/6.pgm")[0]["person"] == "Ade"


def test_photos_can_be_dropped_but_not_the_last(trained):
    *others, last = [photo["id"] for photo in trained("people", "show", "s1")["photos"]]
    left = trained("people", "edit", "s1", *(f"--drop-photo={photo}" for photo in others))
    assert [(photo["id"], photo["source"]) for photo in left["photos"]] == [(last, "5.pgm")]
    assert "no photo left" in trained.refusal("people", "edit", "s1", "--drop-photo", last)


def test_a_bad_photo_can_be_found_and_dropped(trained, orl, tmp_path):
    small = cv2.resize(cv2.imread(str(orl / "s4/7.pgm")), None, fx=0.6, fy=0.6)
    cv2.imwrite(str(tmp_path / "small.png"), small)
    trained("enroll", "s4", orl / "s32/10.pgm", tmp_path / "small.png")
    *_, other, small = photos = trained("people", "show", "s4")["photos"]
    assert [photo["quality"] for photo in photos] == ["good"] * 5 + ["bad", "fair"]
    assert "someone else" in other["remark"]
    assert "small" in small["remark"]
    trained("people", "edit", "s4", "--drop-photo", other["id"])
    assert "left_out" not in [advice["kind"] for advice in trained("train")["advice"]]


def test_a_removal_lets_in_nobody_who_was_not_trained(trained, orl):
    trained("enroll", "Ade", orl / "s9")
    trained("people", "remove", "s1")
    assert set(trained("verify", orl / "s9/1.pgm", "--scores")[0]["scores"]) == {
        "s2",
        "s3",
        "s4",
        "s5",
    }
    assert trained("status")["needs_training"]


def test_a_removal_says_how_long_events_keep_the_name(trained):
    trained("set", "--keep-days", 30)
    said = trained.run("people", "remove", "s1").stderr
    assert "keep their name until they expire, after 30 days" in said


def test_with_everyone_removed_nobody_gets_in(trained, orl):
    for person in trained("people", "list"):
        trained("people", "remove", person["id"])
    assert trained("train")["people"] == 0
    assert trained("verify", orl / "s4/1.pgm")[0]["reason"] == "nobody_enrolled"


def test_a_blank_option_lifts_no_limit(trained):
    assert "is empty" in trained.refusal("people", "edit", "s1", "--last-day", " ")


def test_an_unknown_name_is_one_line(trained):
    assert "people list" in trained.refusal("people", "remove", "Nobody")
