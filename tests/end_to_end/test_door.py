"""The host, a broker and a door, as separate processes."""

import shutil
import stat

import pytest

from edge.link.messages import Decision
from host_tools.demo.footage import write_frames
from host_tools.site.photos import read_photo
from tests.doorway import STILLS
from tests.rig import MOSQUITTO, Host, until


def outcomes(decisions):
    return [(decision["decision"], decision["person"]) for decision in decisions]


@pytest.mark.skipif(not MOSQUITTO, reason="needs mosquitto")
@pytest.mark.parametrize("models", ["builtin", "pixels and YuNet"])
def test_camera_frames_are_accepted_until_the_person_is_removed(
    models, shared, yunet, broker, listener, start, tmp_path
):
    caltech, host = shared / "data/door/caltech", Host(tmp_path)
    chosen = () if models == "builtin" else ("--channels", "pixels", "--detector", yunet)
    host("init", "--broker", broker.url, *chosen)
    host("enroll", "--folders", caltech / "enroll")
    host("train")
    members = {folder.name for folder in (caltech / "enroll").iterdir()}
    stranger = min(p for p in (caltech / "probe").glob("*/*") if p.parent.name not in members)
    lines = host("verify", caltech / "probe/s01", caltech / "probe/s04")
    best = max(lines, key=lambda line: line["score"] or 0)
    write_frames([read_photo(best["file"]), read_photo(stranger)], tmp_path / "frames")
    config = host.add_door(**STILLS)
    start("run", "--config", config, "--source", tmp_path / "frames")
    assert [d["reason"] for d in listener.decisions(2)] == ["no_bundle"] * 2

    listener.forget()
    assert host("push")["confirmed"] == ["front"]
    accept, reject = listener.decisions(2)
    assert outcomes([accept, reject]) == [("accept", best["person"]), ("reject", None)]
    assert accept["score"] == pytest.approx(best["score"], rel=0.1)
    assert accept["liveness"] == "not_checked"

    listener.forget()
    assert host("people", "remove", best["person"])["confirmed"] == ["front"]
    assert outcomes(listener.decisions(2)) == [("reject", None)] * 2


def test_a_door_keeps_its_bundle_and_stops_cleanly(site, listener, start, footage):
    config = site.add_door(**STILLS)
    door = start("run", "--config", config, "--source", footage())
    site("push")
    assert site("status")["doors"][0]["up_to_date"]
    assert door.stop() == 0
    until(lambda: listener.status()["online"] is False)

    start("run", "--config", config, "--source", footage("s4/6", "s30/1"))
    assert outcomes(listener.decisions(2)) == [("accept", "s4"), ("reject", None)]
    key = site("door", "list")[0]["public_key"]
    assert Decision.verify(listener.messages("/decision")[0].payload, key).person == "s4"
    assert not any(message.retained for message in listener.messages("/decision"))


def test_a_killed_door_shows_offline_through_its_will(site, listener, start, footage):
    door = start("run", "--config", site.add_door(), "--source", footage())
    site("push")
    door.kill()
    until(lambda: listener.status()["online"] is False)
    (report,) = site("status")["doors"]
    assert (report["online"], report["bundle"]) == (False, 1)


def test_a_photo_is_not_accepted_on_default_settings(site, listener, start, footage):
    start("run", "--config", site.add_door(), "--source", footage("s4/6"))
    site("push")
    until(lambda: "not_live" in [d["reason"] for d in listener.json("/decision")])
    assert {d["decision"] for d in listener.json("/decision")} == {"reject"}
    assert {"prompt": "turn_head"} in listener.json("/prompt")


def test_push_names_a_door_that_is_away_which_catches_up_alone(site, listener, start, footage):
    start("run", "--config", site.add_door("front"), "--source", footage())
    back = site.add_door("back")
    until(listener.status)
    line = site.refusal("push", "--timeout", "5")
    assert "back (never seen)" in line

    start("run", "--config", back, "--source", footage())
    until(lambda: listener.status("back").get("bundle") == 1)
    assert [door["up_to_date"] for door in site("status")["doors"]] == [True, True]


def test_a_small_change_is_a_small_push(site, start, footage, orl):
    start("run", "--config", site.add_door(), "--source", footage())
    assert site("push")["sent_bytes"] > 1_000_000
    site("enroll", "Ade", orl / "s9")
    pushed = site("push")
    assert (pushed["bundle"], pushed["confirmed"]) == (2, ["front"])
    assert pushed["sent_bytes"] < 100_000


def test_nothing_of_a_bundle_is_readable_on_the_broker(site, listener, start, footage):
    site("people", "edit", "s1", "--name", "Wilhelmina")
    config = site.add_door()
    start("run", "--config", config, "--source", footage())
    site("push")
    until(lambda: listener.status().get("bundle"))
    pieces = [path.read_bytes() for path in (config.parent / "state/pieces").iterdir()]
    assert any(b"Wilhelmina" in piece for piece in pieces)
    heard = b"".join(message.payload for message in listener.messages())
    assert len(heard) > sum(map(len, pieces))
    assert not any(piece[:24] in heard for piece in pieces)
    assert b"Wilhelmina" not in heard
    secrets = [config, config.with_name("lock.toml"), site.folder / "site/site.db"]
    secrets += (config.parent / "state/pieces").iterdir()
    assert {stat.S_IMODE(path.stat().st_mode) for path in secrets} == {0o600}


@pytest.mark.parametrize("victim", ["manifest", "pieces/*"])
def test_a_damaged_bundle_is_named_and_mended(victim, site, broker, listener, start, footage):
    config = site.add_door(**STILLS)
    door = start("run", "--config", config, "--source", footage())
    site("push")
    door.stop()
    path = min((config.parent / "state").glob(victim))
    path.write_bytes(path.read_bytes()[:-9])
    broker.kill()

    door = start("run", "--config", config, "--source", footage("s4/6"))
    until(lambda: "damaged" in door.log and "no_bundle" in door.log)
    assert "Traceback" not in door.log
    listener.forget()
    broker.start()
    until(lambda: "damaged" in str(listener.status().get("problems")))  # now the host can know
    site("push")
    until(lambda: ("accept", "s4") in outcomes(listener.json("/decision")))
    assert site("status")["doors"][0]["problems"] == []


def test_a_site_restored_from_a_backup_cannot_roll_a_door_back(site, start, footage, tmp_path):
    start("run", "--config", site.add_door(), "--source", footage())
    shutil.copy(site.folder / "site/site.db", tmp_path / "backup")
    site("people", "remove", "s1", "--timeout", "60")
    shutil.copy(tmp_path / "backup", site.folder / "site/site.db")
    assert "it has bundle 2" in site.refusal("push", "--timeout", "2")
    assert site("status")["doors"][0]["bundle"] == 2
    assert site("train")["bundle"] == 3
    assert site("push")["confirmed"] == ["front"]


def test_an_unreachable_broker_is_one_line(site, broker):
    site.add_door()
    broker.kill()
    for command in ("push", "status"):
        assert f"{broker.url} cannot be reached" in site.refusal(command)
    assert "no door knows" in site.refusal("people", "remove", "s1")
    assert len(site("people", "list")) == 4


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda text: text + "\n[visit]\nlivenes = false\n", "unknown key 'visit.livenes'"),
        (lambda text: text.replace("url", "ulr"), "unknown key 'broker.ulr'"),
        (lambda text: text.replace("127.0.0.1", "hub.invalid"), "allow_plain"),
        (lambda text: text + "[", "is not UTF-8 TOML"),
    ],
)
def test_a_bad_config_is_one_line(change, expected, site, start):
    config = site.add_door()
    config.write_text(change(config.read_text()))
    door = start("run", "--config", config)
    assert door.popen.wait(60) == 1
    (line,) = door.log.splitlines()
    assert expected in line


def test_a_missing_config_or_source_is_one_line(site, start, tmp_path):
    for arguments in ((tmp_path / "absent",), (site.add_door(), "--source", tmp_path / "absent")):
        door = start("run", "--config", *arguments)
        assert door.popen.wait(60) == 1
        (line,) = door.log.splitlines()
        assert "absent" in line
