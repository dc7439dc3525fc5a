"""Discovery and the blueprint, in a real Home Assistant. scripts/check-home-assistant runs this.

The door, the lock and Mosquitto are real too, with TLS and the generated rights.
"""

import json
import os
import re
import shutil
import subprocess
import threading
import time
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from edge.link.broker import BrokerSettings
from edge.link.client import Link
from host_tools.demo.broker import free_port
from host_tools.fleet.home_assistant import discovery
from tests.end_to_end import test_broker
from tests.end_to_end.test_lock import BUTTON, CONTACT, wire
from tests.messages import decision
from tests.rig import PATIENCE, until

secure = test_broker.secure
ROOT = Path(__file__).parents[2]
DECISION = "event.macegate_front_decision"
OUTAGE = re.compile("Error returned from MQTT server|Error re-connecting")
NAME = """Zoë {{ 7*7 }} "O'Brien" \\ {% if 1 %}"""
CONFIGURATION = f"""
automation:
  - alias: Front door
    use_blueprint:
      path: unlock_on_accept.yaml
      input:
        decision: {DECISION}
        locks: [lock.bolt]
        also:
          - event: greeted
            event_data:
              id: "id {{{{ trigger.to_state.attributes.id }}}}"
              words: "Hello {{{{ trigger.to_state.attributes.person }}}}"
  - alias: Locks alone, at a door that accepts nobody
    use_blueprint:
      path: unlock_on_accept.yaml
      input:
        decision: event.macegate_back_decision
        locks: [lock.bolt]
  - alias: Actions alone
    use_blueprint:
      path: unlock_on_accept.yaml
      input:
        decision: {DECISION}
        also:
          - event: greeted
            event_data:
              alone: true
"""


class HomeAssistant:
    def __init__(self, folder, broker):
        self.folder, self.said, self.states, self.popen = folder, [], {}, None
        (folder / ".storage").mkdir(parents=True)
        shutil.copytree(ROOT / "blueprints", folder / "blueprints/automation")
        (folder / "configuration.yaml").write_text(CONFIGURATION)
        http = {"server_host": ["127.0.0.1"], "server_port": free_port()}
        (folder / ".storage/http").write_text(json.dumps({"version": 1, "data": http}))
        connection = {
            "broker": "127.0.0.1",
            "port": broker.port,
            "protocol": "5",
            "username": "macegate-home-assistant",
            "password": (broker.folder / "home-assistant.password").read_text().strip(),
            "certificate": (broker.folder / "ca.crt").read_text(),
        }
        (folder / "broker.json").write_text(json.dumps(connection))

    def start(self):
        self.states.clear()
        with (self.folder / "log").open("a") as log:
            self.popen = subprocess.Popen(
                [os.environ["HASS_PYTHON"], "-I", ROOT / "tests/hass_runner.py", self.folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | {"TMPDIR": str(self.folder)},
                text=True,
            )
        starts = len(self.all("started"))
        threading.Thread(target=self._read, args=[self.popen.stdout], daemon=True).start()
        while len(self.all("started")) == starts:
            assert self.popen.poll() is None, self.log
            time.sleep(0.1)

    def _read(self, pipe):
        for said in map(json.loads, pipe):
            if "entity" in said:
                self.states[said["entity"]] = said["state"]
            self.said.append(said)

    def stop(self):
        self.popen.stdin.close()
        assert self.popen.wait(PATIENCE) == 0, self.log

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def all(self, kind):
        return [said[kind] for said in list(self.said) if kind in said]

    def fired(self):
        return [said["id"].removeprefix("id ") for said in self.all("greeted") if "id" in said]

    def attributes(self, entity):
        return (self.states.get(entity) or {}).get("attributes", {})

    def expect(self, **states):
        """``switch_pause="on"`` waits for that state of switch.macegate_front_pause."""
        for key, wanted in states.items():
            (entity,) = (e for e in entities("front") if e.replace(".macegate_front", "") == key)
            until(
                lambda: (self.states.get(entity) or {}).get("state") == wanted,  # noqa: B023
                f"{entity} to be {wanted}",
            )

    def call(self, *action):
        print(json.dumps(action), file=self.popen.stdin, flush=True)


def entities(door):
    return {c["default_entity_id"] for c in json.loads(discovery(door))["components"].values()}


@pytest.fixture
def home(secure, tmp_path):
    home = HomeAssistant(tmp_path / "home", secure)
    yield home
    if home.popen:
        home.popen.kill()
        print(f"\nHome Assistant's log is {home.folder / 'log'}")


def step(words):
    print(f"\nok: {words}", end="", flush=True)


@pytest.mark.timeout(1200)
def test_home_assistant(trained, secure, doorways, home):
    front, _ = doorways(trained), trained.add_door("back")
    ground = wire(front)
    trained("people", "edit", "s1", "--name", NAME)
    secure.configure()
    secure.start()
    assert trained("broker", "home-assistant")["announced"] == ["back", "front"]
    front.door.start()
    front.lock.start()
    trained.run("push", "--timeout", 0)  # which the back door, never started, fails
    home.start()

    until(lambda: entities("front") | entities("back") <= home.states.keys(), "the entities")
    home.expect(binary_sensor_online="on", sensor_people="5", sensor_bundle="2")
    home.expect(binary_sensor_camera="off", binary_sensor_problem="off", switch_pause="off")
    home.expect(binary_sensor_lock_online="on", binary_sensor_contact="off")
    step(f"{len(entities('front'))} entities for each door, in {home.all('started')[0]}")

    door = tomllib.loads(front.config.read_text())

    def send(ahead=0, lasts=2, retain=False, again=None, **changes):
        """As the door, and waits until Home Assistant has acted on it."""
        now = datetime.now(UTC) + timedelta(seconds=ahead)
        made = again or decision(time=now, expires_at=now + timedelta(seconds=lasts), **changes)
        before = len(home.said)
        with Link(BrokerSettings(**door["broker"]), "stand-in", []) as link:
            assert link.wait_connected(PATIENCE)
            payload = made.sign(door["keys"]["door_private"])
            link.publish("macegate/front/decision", payload, qos=1, retain=retain)
        until(lambda: any(s.get("entity") == DECISION for s in home.said[before:]), "the event")
        return made

    def fires_nothing_more():
        """An accept that does fire shows that all before it has been dealt with."""
        fired.append(send(lasts=3600).id)
        until(lambda: fired[-1] in home.fired(), "the blueprint")
        until(lambda: len(home.all("greeted")) >= 2 * len(fired))
        assert home.fired() == fired
        assert (len(home.all("unlocked")), len(home.all("greeted"))) == (len(fired), 2 * len(fired))

    accepted, reason = front.visit("s1")
    fired = [accepted]
    until(home.fired, "the blueprint")
    assert (reason, home.attributes(DECISION)["person"]) == ("match", NAME)
    assert {"id": f"id {accepted}", "words": f"Hello {NAME}"} in home.all("greeted")
    fires_nothing_more()
    step("a face fires the blueprint once, and its name stays text")

    trained("door", "open", "front")
    until(lambda: len(home.fired()) > len(fired), "the blueprint")
    assert home.attributes(DECISION)["reason"] == "opened"
    until(lambda: home.attributes(DECISION)["id"] in front.unlocks(), "the relay")
    fired.append(home.attributes(DECISION)["id"])
    step("so does `macegate door open`")

    send(decision="reject", reason="no_match", person=None, person_id=None)
    fired.append((genuine := send(lasts=3600)).id)
    send(again=genuine)
    send(ahead=-60)
    send(ahead=-30)
    send(ahead=60)
    send(ahead=-1, decision="reject", reason="no_match")
    fires_nothing_more()
    step("a reject, a copy, a late accept and one from the future fire nothing")

    # This accept stays fresh and retained, so only the blueprint's other guards can hold it back.
    fired.append(send(lasts=3600, retain=True).id)
    until(lambda: home.fired() == fired)
    for restart in ("Home Assistant", "the broker"):
        if restart == "the broker":
            secure.process.stop()
            home.expect(event_decision="unavailable")
            secure.start()
        else:
            home.stop()
            home.start()
        until(lambda: home.attributes(DECISION).get("id") == fired[-1], "the last event to return")
        home.expect(binary_sensor_online="on", binary_sensor_lock_online="on")
        time.sleep(1)  # a retained message may follow the status
        fires_nothing_more()
        step(f"restarting {restart} fires nothing")

    home.call("switch", "turn_on", {"entity_id": "switch.macegate_front_pause"})
    home.expect(switch_pause="on")
    assert front.visit("s2")[1] == "paused"
    home.call("switch", "turn_off", {"entity_id": "switch.macegate_front_pause"})
    home.expect(switch_pause="off")
    fires_nothing_more()
    step("the switch pauses the door, and ends the pause")

    pulses = front.pulses()
    front.config.write_text(front.config.read_text() + "\n[access]\nlog_only = true\n")
    front.door.restart()
    home.expect(binary_sensor_log_only="on")
    assert front.visit("s2")[1] == "log_only"
    assert "log_only" in trained.refusal("door", "open", "front")
    fires_nothing_more()
    assert front.pulses() == pulses
    step("a log-only door moves neither the blueprint nor the relay")

    ground()
    home.expect(binary_sensor_contact="on", binary_sensor_forced_open="on")
    home.expect(binary_sensor_held_open="on")
    until(lambda: home.attributes("event.macegate_front_alert")["event_type"] == "held_open")
    ground(CONTACT, BUTTON)
    home.expect(binary_sensor_relay="on", binary_sensor_forced_open="off")
    front.cue("unplugged")
    home.expect(binary_sensor_camera="on")
    front.close()
    home.expect(binary_sensor_online="off", sensor_people="unavailable")
    home.expect(binary_sensor_lock_online="off", binary_sensor_contact="unavailable")
    step("alarms, a camera's fault and a dead door show")

    trained("door", "remove", "back")
    assert trained("broker", "home-assistant")["withdrawn"] == ["back"]
    until(lambda: not any(map(home.states.get, entities("back"))), "the entities to go")
    assert all(map(home.states.get, entities("front")))
    step("a removed door goes")

    home.stop()
    complaints = re.findall("^(?:WARNING|ERROR) homeassistant.*", home.log, re.MULTILINE)
    assert [line for line in complaints if not OUTAGE.search(line)] == []
