import os
import pty
import shutil
import subprocess

import pytest


@pytest.fixture
def roster(orl, tmp_path):
    for person in ("s9", "s10"):
        (tmp_path / person).mkdir()
        for number in (1, 2, 3):
            shutil.copy(orl / f"{person}/{number}.pgm", tmp_path / person)
    (tmp_path / "s9/empty.jpg").touch()
    (tmp_path / "staff.csv").write_text(
        "Name;Staff no.;Card;Consent date;Photos\n"
        "Ann Lee;1001;00099;25.11.2026;s9\nAnn Lee;1002;;;s10\nBo;1003;;;\ns4;1004;;;\n"
    )
    return tmp_path / "staff.csv"


def test_a_roster_enrols_people_whom_the_doors_then_know(trained, roster, orl):
    done = trained("enroll", "--roster", roster)
    assert [(p["name"], p["action"], p["added"]) for p in done["people"]] == [
        ("Ann Lee (1001)", "add", 3),
        ("Ann Lee (1002)", "add", 3),
        ("Bo", "add", 0),
        ("s4", "change", 0),
    ]
    assert "empty.jpg" in done["people"][0]["refused"][0]
    ann = trained("people", "show", "1001")
    assert (ann["card"], ann["consent"]) == ("00099", "2026-11-25")
    bundle = trained("train")
    assert bundle["people"] == 7
    assert ("Bo", "no_photo") in [(item["person"], item["kind"]) for item in bundle["advice"]]
    lines = trained("verify", orl / "s9/1.pgm", orl / "s10/1.pgm")
    assert [line["person"] for line in lines] == ["Ann Lee (1001)", "Ann Lee (1002)"]

    trained("people", "edit", "1001", "--drop-photo", ann["photos"][0]["id"])
    trained("train")
    assert {p["action"] for p in trained("enroll", "--roster", roster)["people"]} == {"keep"}
    assert not trained("status")["needs_training"]


def test_a_leaver_is_erased_and_comes_back_only_when_named(trained, orl, tmp_path):
    (tmp_path / "all/Quentin").mkdir(parents=True)
    shutil.copy(orl / "s9/1.pgm", tmp_path / "all/Quentin/quentin.pgm")
    roster = tmp_path / "a.csv"
    roster.write_text("Name,ID,Card,Photo\nQuentin,Q-4711,C-0815,all/Quentin\n")
    trained("enroll", "--roster", roster)
    trained("train")
    trained("people", "export", "Quentin", "--out", tmp_path / "out")
    held = [path.read_bytes()[-64:] for path in (tmp_path / "out").glob("*.[jb][pi]?")]
    held += [b"uentin", b"Q-4711", b"C-0815"]
    store = trained.folder / "site/site.db"
    assert [part in store.read_bytes() for part in held] == [True] * 5
    trained("people", "remove", "Quentin")
    assert [part in store.read_bytes() for part in held] == [False] * 5

    again = trained("enroll", "--roster", roster)
    assert again["people"] == []
    assert "passed over: Quentin in row 2" in again["warnings"][0]
    assert "was removed" in trained.refusal("enroll", "--folders", tmp_path / "all")
    trained("enroll", "--roster", roster, "--let-back-in", "quentin")
    assert trained("enroll", "--roster", roster)["people"][0]["action"] == "keep"


def test_photos_by_staff_number_or_a_shared_name_make_no_second_record(trained, orl, tmp_path):
    (tmp_path / "a.csv").write_text("Name,ID,Suspended\nAnn Lee,1001,yes\nAnn Lee,1002,yes\n")
    trained("enroll", "--roster", tmp_path / "a.csv")
    assert "Ann Lee (1001), Ann Lee (1002)" in trained.refusal("enroll", "Ann Lee", orl / "s9")
    trained("enroll", "1002", orl / "s9/1.pgm")
    ann = trained("people", "show", "1002")
    assert (ann["name"], ann["suspended"], len(ann["photos"])) == ("Ann Lee (1002)", True, 1)


def test_a_dry_run_shows_the_changes_and_makes_none(trained, roster):
    before = (trained.folder / "site/site.db").read_bytes()
    shown = trained.run("enroll", "--roster", roster, "--dry-run").stdout
    assert "card 00099" in shown
    assert "staff number none -> 1004" in shown
    assert (trained.folder / "site/site.db").read_bytes() == before


def test_on_a_terminal_it_asks_first(trained, roster):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    command = trained.command("enroll", "--roster", roster)
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=False)
    os.close(keyboard)
    os.close(terminal)
    assert "Apply these changes?" in done.stderr
    assert len(trained("people", "list")) == 5


def test_much_advice_is_summed_up_until_train_is_asked(trained, orl, tmp_path):
    rows = "".join(f"P{n},{orl}/s{n}/1.pgm\n" for n in range(11, 18))
    (tmp_path / "a.csv").write_text(f"Name,Photo\n{rows}")
    said = trained.run("enroll", "--roster", tmp_path / "a.csv").stderr
    assert "Weak photos: P11, P12, P13 and 4 more" in said
    assert trained.run("train").stderr.count("one usable photo") == 7


def test_a_dry_run_without_a_roster_enrols_nobody(trained, orl):
    assert "--roster" in trained.refusal("enroll", "Ade", orl / "s9", "--dry-run")
