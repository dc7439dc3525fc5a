import cv2
import numpy as np
import pytest

from host_tools.demo.footage import DOORWAY, in_doorway
from host_tools.site.photos import read_photo


@pytest.fixture
def save(tmp_path):
    def save(name, picture):
        cv2.imwrite(str(tmp_path / name), picture)
        return tmp_path / name

    return save


@pytest.fixture
def head(orl):
    return read_photo(orl / "s9/1.pgm")


def photos(host):
    return {person["name"]: person["photos"] for person in host("people", "list")}


def test_bad_files_are_named_and_the_rest_go_on(trained, orl, save, head, tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "cut.png").write_bytes(save("whole.png", head).read_bytes()[:900])
    pair = in_doorway(head, left=40, scene=in_doorway(read_photo(orl / "s8/1.pgm"), left=350))
    bad = {
        tmp_path / "absent.jpg": "No such file",
        tmp_path / "empty.jpg": "not a photo",
        tmp_path / "cut.png": "cut short",
        save("wall.png", DOORWAY): "no face",
        save("pair.png", pair): "two faces",
    }
    done = trained.run("enroll", "Ade", *bad, orl / "s9/1.pgm", orl / "s9/2.pgm")
    assert done.returncode == 0
    for path, why in bad.items():
        assert any(str(path) in line and why in line for line in done.stderr.splitlines())
    assert photos(trained)["Ade"] == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda head: np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8),
        lambda head: in_doorway(head, zoom=0.25),
        lambda head: head // 16,
        lambda head: cv2.GaussianBlur(head, (0, 0), 5),
    ],
    ids=["noise", "tiny", "dark", "blurred"],
)
def test_an_unfit_photo_neither_enrols_nor_verifies(spoil, trained, orl, save):
    path, before = save("bad.png", spoil(read_photo(orl / "s4/1.pgm"))), photos(trained)
    assert str(path) in trained.refusal("enroll", "Ade", path)
    assert photos(trained) == before
    (line,) = trained("verify", path)
    assert line["reason"] in ("no_face", "too_small", "too_dark", "blurred")


def test_the_largest_face_is_taken_from_a_photo_with_a_smaller_one(trained, orl, save, head):
    behind = in_doorway(read_photo(orl / "s8/1.pgm"), zoom=1, left=20)
    trained("enroll", "Ade", save("two.png", in_doorway(head, zoom=3, scene=behind)))
    trained("train")
    lines = trained("verify", orl / "s9/1.pgm", orl / "s8/1.pgm")
    assert [line["person"] for line in lines] == ["Ade", None]


def test_a_huge_selfie_and_a_tight_crop_both_enrol(trained, save, head):
    huge = cv2.copyMakeBorder(cv2.resize(head, None, fx=26, fy=26), 44, 44, 804, 804, 0)
    trained("enroll", "Ade", save("huge.jpg", huge), save("tight.png", head[22:, 4:-4]))
    assert photos(trained)["Ade"] == 2


def film(path, photos):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, (640, 480), False)
    for number, photo in enumerate(photos):
        video.write(in_doorway(read_photo(photo), left=200 + number))
    video.release()
    return path


def test_a_video_gives_a_few_frames(trained, orl, tmp_path):
    poses = [orl / f"s9/{number}.pgm" for number in range(1, 6)]
    trained("enroll", "Ade", film(tmp_path / "ade.avi", poses * 4))
    assert 3 <= photos(trained)["Ade"] <= 8
    trained("train")
    (line,) = trained("verify", film(tmp_path / "still.avi", poses[:1] * 20))
    assert (line["reason"], line["liveness"]) == ("not_live", "failed")


def test_the_same_files_again_change_nothing(trained, orl_people):
    assert {person["added"] for person in trained("enroll", "--folders", orl_people)["people"]} == {
        0
    }
    assert not trained("status")["needs_training"]


def test_one_face_under_two_names_is_flagged_and_rejected_as_ambiguous(trained, orl, orl_people):
    (advice,) = trained("enroll", "Twin", orl_people / "s4")["advice"]
    assert advice["kind"] == "lookalike"
    assert "s4" in advice["text"]
    assert advice["text"] in [item["text"] for item in trained("train")["advice"]]
    assert trained("verify", orl / "s4/6.pgm")[0]["reason"] == "ambiguous"


def test_a_photo_of_someone_else_does_not_let_them_in(trained, orl):
    (advice,) = trained("enroll", "s4", orl / "s32/1.pgm")["advice"]
    assert (advice["person"], advice["kind"]) == ("s4", "left_out")
    trained("train")
    assert [line["person"] for line in trained("verify", orl / "s32/1.pgm", orl / "s4/6.pgm")] == [
        None,
        "s4",
    ]


def test_one_photo_is_called_weak(trained, orl):
    trained("enroll", "Ade", orl / "s9/1.pgm")
    assert ("Ade", "weak") in [(a["person"], a["kind"]) for a in trained("train")["advice"]]


def test_mistakes_in_the_arguments_are_one_line(trained, tmp_path):
    (tmp_path / "nothing").mkdir()
    assert "Give a name" in trained.refusal("enroll", "Ade")
    assert "0 photos" in trained.refusal("enroll", "Ade", tmp_path / "nothing")
    assert "no subfolders" in trained.refusal("enroll", "--folders", tmp_path / "nothing")
    assert "absent.jpg" in trained.refusal("enroll", "Ade", tmp_path / "absent.jpg")
