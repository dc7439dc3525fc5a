"""Each fault has an outcome that ``status`` shows, and mends itself where it can."""

import resource
import signal
import socket
import subprocess
import time

from tests.doorway import frozen
from tests.rig import PATIENCE, Host, until

COMMAND, PAUSE = "macegate/front/command", b'{"command": "pause", "seconds": 3600}'


def report(site):
    return site("status")["doors"][0]


def problems(site):
    return " ".join(report(site)["problems"])


def test_a_door_that_starts_with_no_broker_returns_after_each_of_20_restarts(
    site, broker, listener, doorways
):
    broker.kill()
    front = doorways(site)
    front.door.start()
    until(lambda: front.door.find("cannot be reached"))
    for turn in range(1, 21):
        listener.forget()
        broker.start()
        until(lambda: front.door.connections() >= turn)  # noqa: B023
        until(lambda: listener.status().get("online"))
        listener.link.publish(COMMAND, f'{{"command": "pause", "seconds": {turn}}}'.encode())
        until(lambda: front.door.find(f"Paused for {turn} s"))  # noqa: B023
        if turn < 20:
            broker.kill()
    assert site("push", "--timeout", PATIENCE)["confirmed"] == ["front"]


def test_a_pause_holds_until_lifted_and_a_retained_one_is_ignored(front, site, listener):
    listener.link.publish(COMMAND, PAUSE, retain=True)
    until(lambda: report(site)["paused"])
    assert front.visit("s1")[1] == "paused"
    listener.link.publish(COMMAND, PAUSE.replace(b"3600", b"0"))
    until(lambda: not report(site)["paused"])
    front.door.restart()
    until(lambda: front.door.find(f"Ignored a retained message on {COMMAND}"))
    listener.link.publish(COMMAND, b'{"command": "open"}')
    until(lambda: front.door.find("open message is damaged, or was signed with another key"))
    assert [front.enter("s1")] == front.unlocks()
    assert not report(site)["paused"]


def test_a_lost_camera_shows_mends_itself_and_never_holds_up_a_stop(front, site):
    front.cue("unplugged")
    until(lambda: "unplugged" in report(site)["camera"])
    front.enter("s1")
    assert report(site)["camera"] == "ok"
    front.cue("hung")
    until(lambda: "sends no frames" in report(site)["camera"])
    assert front.door.end(signal.SIGTERM) == 0


def test_no_frame_older_than_half_a_second_is_judged(site, doorways):
    front = doorways(site)
    front.door.environment["FRAME_AGE"] = "0.6"
    front.door.start()
    site("push", "--timeout", PATIENCE)
    front.show("s1")
    time.sleep(2)
    assert (report(site)["camera"], front.decisions()) == ("ok", [])
    front.door.environment.pop("FRAME_AGE")
    front.door.restart()
    until(front.decisions)


def test_an_idle_door_writes_nothing_and_feeds_the_watchdog(site, doorways, tmp_path, monkeypatch):
    front = doorways(site)
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        systemd.settimeout(PATIENCE)
        for service in (front.lock, front.door):
            front.lock.end()
            service.start()
            while systemd.recv(99) != b"READY=1":
                pass
            assert [systemd.recv(99) for _ in range(2)] == [b"WATCHDOG=1"] * 2
        site("push", "--timeout", PATIENCE)
        front.visit("s1")
        site.lines("events")
        files = {path: path.stat().st_mtime_ns for path in [front.state, *front.state.rglob("*")]}
        site.lines("events")
        for _ in range(4):
            systemd.recv(99)
        assert files == {path: path.stat().st_mtime_ns for path in files}


def test_with_a_full_disk_the_door_decides_revokes_reports_and_catches_up(front, site):
    with front.door.full_disk():
        collected = front.enter("s1")
        until(lambda: "audit log cannot be written" in problems(site))
        assert collected in [event["id"] for event in site.lines("events")]
        site("people", "remove", "s1", "--timeout", 0)
        until(lambda: "Bundle 2 cannot be saved" in problems(site))
        assert (report(site)["bundle"], report(site)["up_to_date"]) == (2, False)
        assert front.visit("s1")[1] == "no_match"
    until(lambda: report(site)["up_to_date"] and not problems(site))
    front.door.restart()
    until(lambda: len(site.lines("events")) == len(front.decisions()))
    assert [event["id"] for event in site.lines("events")] == [d[0] for d in front.decisions()]
    assert report(site)["bundle"] == 2


def test_a_clock_years_behind_is_reported_and_changes_nothing_else(site, doorways):
    front = doorways(site)
    front.door.environment["YEARS_BEHIND"] = "30"
    front.door.start()
    front.lock.start()
    site("push", "--timeout", PATIENCE)
    entered = front.enter("s1")
    assert "its clock is wrong" in problems(site)
    (event,) = (event for event in site.lines("events") if event["id"] == entered)
    assert int(event["collected"][:4]) - int(event["time"][:4]) >= 29


def test_a_removal_reaches_an_offline_door_that_had_updated_unseen(site, doorways, listener, orl):
    front = doorways(site)
    front.door.start()
    site("push", "--timeout", PATIENCE)
    site("enroll", "Ade", orl / "s9")
    site("train")
    with frozen(front.door.popen):
        site.refusal("push", "--timeout", 0)
    until(lambda: listener.status().get("bundle") == 2 and listener.status()["bundle_stored"])
    assert front.visit("s9")[1] == "match"
    front.door.end(signal.SIGTERM)

    assert site("people", "remove", "Ade", "--timeout", 0)["unconfirmed"] == {"front": "offline"}
    assert not report(site)["up_to_date"]
    front.door.start()
    until(lambda: report(site)["up_to_date"])
    assert front.visit("s9")[1] == "no_match"


def test_a_version_used_twice_after_a_restore_is_not_taken_as_confirmed(front, site):
    store = site.folder / "site/site.db"
    backup = store.read_bytes()
    site("people", "remove", "s1", "--timeout", PATIENCE)
    store.write_bytes(backup)
    removed = site("people", "remove", "s2", "--timeout", 0)
    assert (removed["bundle"], removed["confirmed"]) == (2, [])
    assert "run `macegate train`" in removed["unconfirmed"]["front"]
    assert not report(site)["up_to_date"]
    site("train")
    site("push", "--timeout", PATIENCE)
    assert front.visit("s2")[1] == "no_match"


def test_two_host_commands_at_once_both_take_effect(site, orl):
    host = Host(site.folder)
    commands = [("enroll", "Ade", orl / "s9"), ("people", "remove", "s1"), ("train",)]
    running = [subprocess.Popen(host.command(*c), stdin=subprocess.DEVNULL) for c in commands]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert {p["name"] for p in site("people", "list")} == {"Ade", "s2", "s3", "s4", "s5"}
    assert site("status")["bundle"] == 3


def test_a_full_disk_at_the_host_is_one_line_and_changes_nothing(site):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = site.command("people", "remove", "s1", "--yes")
    done = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=fill_disk, check=False
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "check the disk's space" in line) == (1, True)
    status = site("status")
    assert (status["bundle"], status["people"], status["needs_training"]) == (1, 5, False)
