import json
import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import onnx
import pytest

from edge.filters.channels import GREY_FACE
from edge.models import builtin
from host_tools.site.settings import DEFAULT_RISK


def test_init_states_the_terms_and_the_whole_remedy(host):
    said = host.run("init").stderr
    assert all(word in said for word in ("commercial", "--channels", "--strangers", "yunet"))
    assert host("set")["risk"] == DEFAULT_RISK


def test_init_does_not_touch_a_site(trained):
    assert "macegate set" in trained.refusal("init")
    assert len(trained("people", "list")) == 5


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--broker", "hub:1883"), "must look like"),
        (("--broker", "mqtt://hub.invalid"), "--allow-plain"),
        (("--broker", "mqtts://me:hunter2@hub.invalid"), "account"),
        (("--broker", "mqtts://hub.invalid:port"), "port"),
        (("--risk", "0"), "risk"),
        (("--risk", "nan"), "risk"),
        (("--risk", "low"), "not a number"),
        (("--channels", "lerned"), "pixels, learned"),
        (("--channels", __file__), "not an ONNX model"),
        (("--detector", __file__), "not an ONNX model"),
        (("--broker-user", "me"), "both"),
    ],
)
def test_a_bad_option_is_one_line_and_makes_no_site(options, expected, host):
    line = host.refusal("init", *options)
    assert expected in line
    assert "hunter2" not in line
    assert not (host.folder / "site").exists()


def test_a_smaller_risk_raises_the_thresholds(trained):
    first = trained("train")["thresholds"]
    assert trained("set", "--risk", "0,01%")["risk"] == 0.01
    second = trained("train")["thresholds"]
    assert first["still"] < second["still"] < second["visit"]


def test_a_store_that_is_damaged_or_from_a_later_release_is_left_alone(trained):
    store = trained.folder / "site/site.db"
    with closing(sqlite3.connect(store)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "later release" in trained.refusal("train")
    store.write_bytes(b"junk" * 999)
    assert "backup" in trained.refusal("train")
    assert store.read_bytes() == b"junk" * 999


def accepted(host, orl):
    host("train")
    return [line["person"] for line in host("verify", orl / "s4/1.pgm", orl / "s30/1.pgm")]


def test_switching_to_pixels_needs_no_new_photos(trained, orl):
    trained("set", "--channels", "pixels")
    assert accepted(trained, orl) == ["s4", None]


def test_the_intel_network_and_yunet_need_only_their_files(trained, orl, intel, yunet):
    assert trained("set", "--channels", intel, "--detector", yunet)["calibrated"]
    assert accepted(trained, orl) == ["s4", None]


def test_a_resaved_intel_network_finds_its_calibration(trained, intel, tmp_path):
    model = onnx.load(intel)
    model.doc_string = "another conversion"
    onnx.save(model, tmp_path / "copy.onnx")
    (tmp_path / "copy.json").write_bytes(builtin("intel-0095.json"))
    assert trained("set", "--channels", tmp_path / "copy.onnx")["calibrated"]


def test_a_downloaded_yunet_is_checked(host, yunet, intel):
    with mock.patch("huggingface_hub.hf_hub_download", return_value=intel):
        assert "checksum" in host.refusal("init", "--detector", "yunet")
    with mock.patch("huggingface_hub.hf_hub_download", return_value=yunet):
        assert host("init", "--detector", "yunet")["detector"] == "file"


@pytest.fixture
def own_network(tmp_path):
    model = onnx.load_from_string(builtin("learned.onnx"))
    model.graph.node.append(onnx.helper.make_node("Neg", ["maps"], ["negated"]))
    model.graph.output[0].name = "negated"
    onnx.save(model, tmp_path / "own.onnx")
    (tmp_path / "own.json").write_text(json.dumps(GREY_FACE.model_dump()), "utf-8-sig")
    return tmp_path / "own.onnx"


def test_an_unknown_network_needs_a_sidecar_and_strangers(trained, own_network, orl_people):
    assert not trained("set", "--channels", own_network)["calibrated"]
    assert "--strangers" in trained.refusal("train")
    trained("people", "remove", "s1")
    assert "at least 150" in trained.refusal("set", "--strangers", orl_people)
    own_network.with_suffix(".json").unlink()
    assert "own.json" in trained.refusal("set", "--channels", own_network)


def test_a_folder_of_strangers_calibrates_a_network(trained, own_network, orl, shared, tmp_path):
    for person in sorted((shared / "data/train/lfw").iterdir())[:300]:
        shutil.copytree(person, tmp_path / "strangers" / person.name, copy_function=shutil.copyfile)
    done = trained.run("set", "--channels", own_network, "--strangers", tmp_path / "strangers")
    assert "commercial" not in done.stderr
    assert accepted(trained, orl) == ["s4", None]
