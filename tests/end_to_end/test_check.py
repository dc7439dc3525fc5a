"""``macegate-edge check``, on real faces and a real broker."""

import contextlib
import io
import json
import stat
import sys
import tomllib
from unittest import mock

import cv2
import numpy as np
import pytest
import tomli_w

from edge import cli
from edge.check import network
from host_tools.demo.broker import free_port
from host_tools.demo.footage import DOORWAY, in_doorway
from tests.doorway import SiteBroker
from tests.rig import PATIENCE, until


def run(*arguments):
    """What it prints, and the line with which it fails."""
    out, line = io.StringIO(), None
    with (
        mock.patch.object(sys, "argv", ["macegate-edge", "check", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
    ):
        try:
            cli.main()
        except SystemExit as ended:
            line = ended.code
    return out.getvalue(), line


def check(config, *arguments):
    """The findings by name. Each must keep the promises of the report."""
    out, line = run("--config", config, "--json", *arguments)
    report = json.loads(out)
    for found in report["checks"]:
        assert bool(found["remedy"]) == (found["result"] in ("failed", "warning")), found
    failed = [found["check"] for found in report["checks"] if found["result"] == "failed"]
    assert report["ok"] == (not failed) == (line is None)
    assert all(name in line for name in failed)
    return {
        found["check"]: f"{found['result']}: {found['detail']} {found['remedy']}"
        for found in report["checks"]
    }


def results(found):
    return {name: text.split(":")[0] for name, text in found.items()}


def change(config, section, **keys):
    values = tomllib.loads(config.read_text())
    config.write_text(tomli_w.dumps(values | {section: values.get(section, {}) | keys}))


@pytest.fixture
def head(orl):
    return cv2.imread(str(orl / "s1/1.pgm"), cv2.IMREAD_GRAYSCALE)


@pytest.fixture
def config(trained):
    return trained.add_door()


def test_a_sound_door_passes_and_is_not_disturbed(
    trained, mosquitto, doorways, head, tmp_path, request
):
    broker = SiteBroker(trained)
    request.addfinalizer(broker.kill)
    front = doorways(trained, sections={"access": {"clock_marker": str(tmp_path)}})
    broker.configure()
    broker.start()
    front.door.start()
    front.lock.start()
    trained("push", "--timeout", PATIENCE)
    until(front.lock.connections)
    cv2.imwrite(str(member := tmp_path / "member.png"), in_doorway(head))
    stored = {path: path.stat().st_mtime_ns for path in front.state.rglob("*")}

    found = check(front.config, "--source", member, "--picture", tmp_path / "aim.png")
    names = "config", "camera", "light", "face", "picture", "broker", "rights", "clock", "bundle"
    assert list(results(found).items()) == [(name, "ok") for name in names]
    assert results(check(front.lock_config)) == {"config": "ok", "broker": "ok", "rights": "ok"}

    assert trained("status")["doors"][0]["online"]
    assert (front.door.connections(), front.lock.connections(), front.pulses()) == (1, 1, 0)
    assert not front.decisions()
    assert stored == {path: path.stat().st_mtime_ns for path in front.state.rglob("*")}
    assert stat.S_IMODE((tmp_path / "aim.png").stat().st_mode) == 0o600
    picture = cv2.imread(str(tmp_path / "aim.png"))[:480].astype(int)
    rows, columns = np.nonzero(picture[..., 1] - picture[..., 2] > 100)
    assert np.allclose((columns.mean(), rows.mean()), (320, 255), atol=30)

    front.close()
    next((front.state / "pieces").iterdir()).write_bytes(b"rot")
    assert "damaged" in check(front.config, "--only", "bundle")["bundle"]


def test_a_wrong_password_and_missing_rights_are_told_apart(
    trained, mosquitto, request, monkeypatch
):
    broker = SiteBroker(trained)
    request.addfinalizer(broker.kill)
    config = trained.add_door()
    broker.configure()
    (broker.folder / "acl").write_text("")
    broker.start()
    monkeypatch.setattr(network, "_ECHO_SECONDS", 0.2)
    found = check(config, "--only", "broker")
    assert results(found) == {"config": "ok", "broker": "ok", "rights": "failed"}
    change(config, "broker", password="sesame")
    found = check(config, "--only", "broker")
    assert results(found) == {"config": "ok", "broker": "failed", "rights": "skipped"}
    assert "password" in found["broker"]
    assert "sesame" not in str(found)


def test_a_broker_without_rights_is_a_warning_and_hears_only_test_topics(site, listener):
    assert "other doors" in check(site.add_door(), "--only", "broker")["rights"]
    heard = until(lambda: listener.messages("_other/check") and listener.messages())
    assert {message.topic for message in heard} == {"macegate/front/check", "macegate/_other/check"}


def test_with_nothing_working_every_check_still_reports(config, tmp_path):
    change(config, "broker", url=f"mqtt://127.0.0.1:{free_port()}")
    change(config, "access", clock_marker=str(tmp_path / "never"), log_only=True)
    assert results(check(config, "--source", tmp_path / "none.mp4")) == {
        "config": "warning",
        "camera": "failed",
        "light": "skipped",
        "face": "skipped",
        "broker": "failed",
        "rights": "skipped",
        "clock": "warning",
        "bundle": "failed",
    }
    assert not (config.parent / "state").exists()


def test_an_unplugged_camera_fails(config):
    found = check(config, "--only", "camera", "--source", "/dev/v4l/by-id/none", "--seconds", 0)
    assert "Plug it in" in found["camera"]


SCENES = {
    "black": (lambda head: DOORWAY * 0, "light", "failed: The picture is black"),
    "dark": (lambda head: DOORWAY // 2, "light", "warning: The doorway is dark"),
    "empty": (lambda head: DOORWAY, "face", "warning: No face"),
    "dim": (lambda head: in_doorway(head // 4), "light", "dim. Add a lamp"),
    "backlit": (lambda head: in_doorway(head // 4, scene=DOORWAY * 4), "light", "background"),
    "glaring": (lambda head: in_doorway(cv2.add(head, head // 2)), "light", "washed out"),
    "far": (lambda head: in_doorway(head, 0.55), "face", "too small"),
    "blurred": (lambda head: cv2.GaussianBlur(in_doorway(head), (0, 0), 8), "face", "blurred"),
    "cut": (lambda head: in_doorway(head)[:, :380], "face", "cut off"),
    "left": (lambda head: np.rot90(in_doorway(head)), "face", "rotation = 90,"),
    "over": (lambda head: np.rot90(in_doorway(head), 2), "face", "rotation = 180,"),
    "right": (lambda head: np.rot90(in_doorway(head), 3), "face", "rotation = 270,"),
}


@pytest.mark.parametrize("scene", SCENES)
def test_a_poor_view_is_named(scene, config, head, tmp_path):
    make, name, expected = SCENES[scene]
    cv2.imwrite(str(source := tmp_path / "view.png"), make(head))
    assert expected in check(config, "--source", source, "--only", "camera")[name]


def test_bad_input_gets_one_line(config, head, tmp_path):
    assert ".jpg or .png" in run("--config", config, "--picture", config)[1]
    assert "0 to 600" in run("--config", config, "--seconds", "nan")[1]
    assert "door add" in check(tmp_path / "none.toml")["config"]
    cv2.imwrite(str(source := tmp_path / "view.png"), in_doorway(head))
    options = "--only", "config", "--source", source, "--picture", tmp_path / "none/aim.png"
    assert "cannot be written" in check(config, *options)["picture"]
    change(config, "camera", rotaton=90)
    out, line = run("--config", config)
    assert "unknown key 'camera.rotaton'" in out
    assert line.startswith("Failed: config;")
