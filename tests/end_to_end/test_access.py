"""Rules, claims and orders: a real door and lock, on a broker with the generated rights."""

import json
import shutil
import signal
import sys
import tomllib
from contextlib import ExitStack
from types import SimpleNamespace
from unittest import mock

import cv2
import pytest

from edge.link.broker import BrokerSettings
from edge.link.client import Link
from tests.doorway import STILLS, Doorway, SiteBroker
from tests.rig import MOSQUITTO, PATIENCE, InProcessHost, Listener, until

pytestmark = pytest.mark.skipif(not MOSQUITTO, reason="needs mosquitto")


@pytest.fixture(scope="module")
def entrance(trained_once, tmp_path_factory):
    """A door that demands a card. s1 and s2 have one, but the last day of s2 is long past."""
    host = InProcessHost(tmp_path_factory.mktemp("access"))
    shutil.copytree(trained_once.folder / "site", host.folder / "site")
    broker, marker = SiteBroker(host), host.folder / "synchronized"
    access = {"require_claim": True, "clock_marker": str(marker)}
    front = Doorway(host, sections=STILLS | {"access": access})
    host("people", "edit", "s1", "--card", "0042")
    host("people", "edit", "s2", "--card", "7", "--last-day", "2020-01-01")
    broker.configure()
    with ExitStack() as stack:
        stack.callback(broker.kill)
        stack.callback(front.close)
        broker.start()
        front.door.start()
        front.lock.start()
        password = (broker.folder / "controller.password").read_text().strip()
        account = {"username": "macegate-controller", "password": password}
        settings = BrokerSettings(**tomllib.loads(front.config.read_text())["broker"] | account)
        link = stack.enter_context(Link(settings, "controller", ["macegate/#"]))
        controller = Listener(link)
        host("push", "--timeout", PATIENCE)
        until(lambda: controller.json("/lock/status") and controller.status(), "door and lock")
        yield SimpleNamespace(host=host, front=front, controller=controller, marker=marker)


def claim(entrance, face, **named):
    """The door's answer. On a loaded machine a face can be late, and the card is shown again."""
    controller = entrance.controller
    entrance.front.show(face)

    def answer():
        request = f"r{len(controller.messages())}"
        command = {"command": "claim", "request_id": request, **named}
        controller.link.publish("macegate/front/command", json.dumps(command).encode())
        (said,) = until(
            lambda: [d for d in controller.json("/decision") if d["request_id"] == request]
        )
        return said if said["reason"] not in ("stale_frame", "no_face") else None

    said = until(answer, "an answer")
    entrance.front.leave()
    return said


def event_of(host, decision_id):
    (event,) = (event for event in host.lines("events") if event["id"] == decision_id)
    return event


def capture(host, name, answer, *options):
    """The command's exit code, and the preview as it was when the question came."""
    preview, shown = host.folder / "preview.jpg", []

    def readline():
        shown.append(cv2.imread(str(preview)))
        assert name not in [person["name"] for person in host("people", "list")]
        return answer

    keyboard = SimpleNamespace(stdin=SimpleNamespace(readline=readline), stderr=sys.stderr)
    with mock.patch("host_tools.cli.capture.sys", keyboard):
        done = host.run("capture", name, "--door", "front", "--preview", preview, *options)
    assert shown, done.stderr
    assert not preview.exists()
    return done.returncode, shown[0]


def test_a_card_opens_with_its_holders_face_and_no_other(entrance):
    borrowed = claim(entrance, "s3", card="0042")
    assert (borrowed["reason"], borrowed["person"]) == ("no_match", None)
    assert claim(entrance, "s1", card="42")["reason"] == "unknown_claim"
    assert entrance.front.unlocks() == []

    def unlocked():
        own = claim(entrance, "s1", card="0042")
        assert (own["decision"], own["person"]) == ("accept", "s1")
        return own["id"] in entrance.front.unlocks()

    until(unlocked, "the lock to open")
    requests = [d["request_id"] for d in entrance.controller.json("/decision") if d["request_id"]]
    assert len(requests) == len(set(requests))


def test_a_door_with_an_unset_clock_lets_no_leaver_in_and_the_office_sees_who(entrance):
    host = entrance.host
    assert claim(entrance, "s2", person="S2")["reason"] == "clock_untrusted"
    assert "not been synchronised" in host("status")["doors"][0]["problems"][0]
    entrance.marker.touch()
    refused = claim(entrance, "s2", card=7)
    assert (refused["reason"], refused["person"]) == ("expired", None)
    event = event_of(host, refused["id"])
    assert (event["decision"], event["reason"], event["person"]) == ("reject", "expired", "s2")
    assert host("status")["doors"][0]["problems"] == []


def test_an_open_pulses_the_lock_and_is_in_the_log(entrance, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ade")
    done = until(
        lambda: (d := entrance.host.run("door", "open", "front", "--json")).returncode == 0 and d
    )
    opened = json.loads(done.stdout)
    assert opened["unlocked"]
    until(lambda: opened["decision_id"] in entrance.front.unlocks())
    event = event_of(entrance.host, opened["decision_id"])
    assert (event["decision"], event["reason"], event["operator"]) == ("accept", "opened", "ade")


def test_a_captured_face_is_stored_only_when_confirmed_and_then_gets_in(entrance):
    host, front = entrance.host, entrance.front
    nobody = ("capture", "Kim", "--door", "front", "--seconds", 1, "--preview", host.folder / "p")
    assert "No face was seen" in host.run(*nobody).stderr
    front.show("s9")
    assert capture(host, "Kim", "")[0] == 1
    code, shown = capture(host, "Kim", "y\n", "--consent", "2021-03-25")
    assert code == 0
    assert shown.std() > 20
    assert host("people", "show", "Kim")["consent"] == "2021-03-25"
    host("push", "--timeout", PATIENCE)
    assert claim(entrance, "s9", person="Kim")["person"] == "Kim"
    assert {"prompt": "capturing"} in entrance.controller.json("/prompt")
    assert entrance.controller.messages("/capture") == []
    assert [event["reason"] for event in host.lines("events")].count("capturing") == 3


def test_an_order_for_an_absent_door_is_one_line(entrance):
    entrance.host.add_door("back")
    assert "Door back is offline" in entrance.host.refusal("door", "open", "back")
    assert "no door 'side'" in entrance.host.refusal("door", "open", "side")
    assert "--preview" in entrance.host.refusal("capture", "Kim", "--door", "front")


def test_a_stop_answers_the_waiting_claim_and_a_log_only_door_then_decides_in_silence(entrance):
    host, front, controller = entrance.host, entrance.front, entrance.controller
    waiting = b'{"command": "claim", "request_id": "last", "card": "0042"}'
    for _ in range(2):
        controller.link.publish("macegate/front/command", waiting)
    until(lambda: front.door.find("repeats a request_id"))
    assert front.door.end(signal.SIGTERM) == 0
    until(lambda: not controller.status()["online"])
    assert [d["request_id"] for d in controller.json("/decision")].count("last") == 1

    controller.forget()
    front.config.write_text(front.config.read_text().replace("require_claim", "log_only"))
    front.door.start()
    until(lambda: controller.status().get("log_only"))
    decision_id, reason = front.visit("s1")
    assert (reason, event_of(host, decision_id)["person"]) == ("log_only", "s1")
    assert "only to keep a log" in host.refusal("door", "open", "front")
    assert controller.messages("/decision") == []
