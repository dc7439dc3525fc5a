import sqlite3
from contextlib import closing

import cv2

from host_tools.demo.footage import DOORWAY


def test_each_file_gets_one_line_with_the_documented_fields(trained, orl, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), DOORWAY)
    (tmp_path / "empty.jpg").touch()
    files = [orl / "s4/6.pgm", orl / "s30/1.pgm", tmp_path / "wall.png", tmp_path / "empty.jpg"]
    lines = trained("verify", *files, "--scores")
    assert [line["file"] for line in lines] == list(map(str, files))
    assert [
        (line["decision"], line["person"], line["reason"], len(line["scores"])) for line in lines
    ] == [
        ("accept", "s4", "match", 5),
        ("reject", None, "no_match", 5),
        ("reject", None, "no_face", 0),
        ("reject", None, "unreadable", 0),
    ]
    assert list(lines[0]) == ["file", "decision", "person", "reason", "score", "liveness", "scores"]
    assert lines[0]["score"] == lines[0]["scores"]["s4"]
    assert lines[0]["liveness"] == "not_checked"


def test_a_false_claim_is_rejected(trained, orl):
    (line,) = trained("verify", orl / "s4/6.pgm", "--as", "s1", "--scores")
    assert (line["decision"], line["score"]) == ("reject", line["scores"]["s1"])
    assert "nobody called" in trained.refusal("verify", orl / "s4/6.pgm", "--as", "Ade")


def test_each_missing_step_is_named(host, orl, tmp_path):
    assert "macegate init" in host.refusal("verify", orl / "s4/6.pgm")
    host("init")
    assert "macegate train" in host.refusal("verify", orl / "s4/6.pgm")
    host("train")
    assert "does not exist" in host.refusal("verify", tmp_path / "absent.jpg")


def test_a_damaged_bundle_is_one_line_and_training_mends_it(trained, orl):
    with closing(sqlite3.connect(trained.folder / "site/site.db")) as db, db:
        db.execute("UPDATE pieces SET content = x'00' WHERE rowid = 3")
    assert "damaged" in trained.refusal("verify", orl / "s4/6.pgm")
    trained("train")
    assert trained("verify", orl / "s4/6.pgm")[0]["person"] == "s4"


def test_the_plot_has_a_row_for_each_file_whatever_it_shows(trained, orl, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), DOORWAY)
    (tmp_path / "$empty^$.jpg").touch()
    files = [orl / "s4/6.pgm", tmp_path / "wall.png", tmp_path / "$empty^$.jpg"]
    assert len(trained("verify", *files, "--plot", tmp_path / "planes.svg")) == 3
    drawn = (tmp_path / "planes.svg").read_text()
    assert all(text in drawn for text in ("against s4", "layer 1", "no face", "unreadable"))
    assert ".png" in trained.refusal("verify", files[0], "--plot", tmp_path / "planes.doc")


def test_a_match_whom_the_rules_keep_out_is_rejected(trained, orl):
    trained("people", "edit", "s4", "--suspend")
    trained("train")
    (line,) = trained("verify", orl / "s4/6.pgm")
    assert (line["decision"], line["person"], line["reason"]) == ("reject", None, "suspended")


def test_the_rules_are_those_of_the_door_named_which_must_exist(trained, orl):
    for door in ("front", "lab"):
        trained.add_door(door)
    trained("group", "add", "Staff", "--door", "front")
    trained("people", "edit", "s4", "--join", "Staff")
    trained("train")
    at = ("verify", orl / "s4/6.pgm", "--door")
    assert [trained(*at, door)[0]["reason"] for door in ("FRONT", "lab")] == ["match", "wrong_door"]
    assert "no door 'frnot'" in trained.refusal(*at, "frnot")
