"""An accept opens once, and only now."""

import itertools
import signal
import sys
import time
import tomllib
from pathlib import Path

from edge.link.messages import NONCE_SECONDS, LockStatus
from tests.doorway import Service, frozen
from tests.messages import decision
from tests.rig import PATIENCE, Listener, until

DECISION = "macegate/front/decision"
GONE = LockStatus(online=False).to_json()
WIRING = "[exit_button]\n[contact]\nheld_open_seconds = 1\n[light]\n[sounder]\n"
RELAY, CONTACT, LIGHT, SOUNDER, BUTTON = (f"GPIO{pin}" for pin in (17, 22, 23, 24, 27))
EXAMPLE = Path(__file__).parents[2] / "docs/examples/check_decisions.py"


def accept_for_latest_nonce(doorway, listener, **changes):
    """Signed as the door would."""
    listener.forget()
    nonce = until(lambda: listener.json("/challenge"))[-1]["nonce"]
    key = tomllib.loads(doorway.config.read_text())["keys"]["door_private"]
    return decision(nonce=nonce, **changes).sign(key)


def wire(doorway):
    """Fits every part, to a door that is shut. Gives the function that closes circuits."""
    path = doorway.folder / "grounded"
    doorway.lock.environment["GROUNDED"] = str(path)
    doorway.lock_config.write_text(doorway.lock_config.read_text() + WIRING)

    def ground(*pins):
        path.with_suffix(".next").write_text(" ".join(pins))
        path.with_suffix(".next").replace(path)

    ground(CONTACT)
    return ground


def levels(doorway, pin):
    return doorway.lock.find(rf"{pin} (high|low)")


def test_restarts_in_every_order_give_one_unlock_a_visit(front, site, broker, listener):
    entered = [front.enter("s1")]
    (accept,) = (m.payload for m in listener.messages("/decision") if entered[0] in str(m.payload))
    restart = {"broker": lambda: (broker.kill(), broker.start())}
    restart |= {"door": front.door.restart, "lock": front.lock.restart}
    for order in itertools.permutations(restart):
        door, lock = front.door.connections(), front.lock.connections()
        for name in order:
            restart[name]()
        until(lambda: front.door.connections() > door and front.lock.connections() > lock)  # noqa: B023
        refused = len(front.lock.find("Refused"))
        while len(front.lock.find("Refused")) == refused:
            listener.link.publish(DECISION, accept, retain=True)
            time.sleep(0.2)
    entered.append(front.enter("s2"))
    assert (front.unlocks(), front.pulses()) == (entered, 2)
    (report,) = site("status")["doors"]
    assert (report["online"], report["lock_online"], report["up_to_date"]) == (True, True, True)


def test_an_accept_in_an_outage_is_recorded_and_opens_nothing_later(front, site, broker):
    first = front.enter("s1")
    with frozen(broker.process.popen):
        delayed, _ = front.visit("s2")
        time.sleep(NONCE_SECONDS)
    until(lambda: front.lock.find("Refused: The accept is late"))
    broker.kill()
    unsent, _ = front.visit("s3")
    broker.start()
    last = front.enter("s4")
    assert (front.unlocks(), front.pulses()) == ([first, last], 2)
    recorded = {event["id"]: event["person"] for event in site.lines("events")}
    assert (recorded[delayed], recorded[unsent]) == ("s2", "s3")


def test_a_lock_that_is_stopped_while_open_locks_and_says_so(site, doorways, listener):
    front = doorways(site)
    front.lock_config.write_text(front.lock_config.read_text().replace("= 0.2", "= 60"))
    front.lock.start()
    while not front.pulses():
        listener.link.publish(DECISION, accept_for_latest_nonce(front, listener))
        until(lambda: front.lock.find("Refused|high"))
    until(lambda: any(status["relay"] for status in listener.json("/lock/status")))
    assert front.lock.end(signal.SIGTERM) == 0
    assert front.lock.find(r"GPIO17 (\w+)")[-1] == "low"
    until(lambda: listener.messages("/lock/status")[-1].payload == GONE)

    front.lock.restart()
    until(lambda: site("status")["doors"][0]["lock_online"])
    front.lock.end()
    until(lambda: site("status")["doors"][0]["lock_online"] is False)
    front.lock.lines.clear()
    front.lock.start("--make-safe")
    assert front.lock.popen.wait() == 0
    assert set(until(lambda: front.lock.find(r"GPIO17 (\w+)"))) == {"low"}


def test_the_exit_button_and_alarms_need_no_broker_and_alarms_follow_later(site, doorways, broker):
    front = doorways(site)
    ground = wire(front)
    with frozen(broker.process.popen):
        front.lock.start()
        until(lambda: front.lock.find("has not answered"))
        ground()
        until(lambda: front.lock.find("Alarm: held_open"))
        assert (levels(front, SOUNDER)[-1], front.pulses()) == ("high", 0)
        ground(CONTACT, BUTTON)
        until(lambda: front.pulses() and levels(front, SOUNDER)[-1] == "low")
        ground(CONTACT)
        until(lambda: levels(front, RELAY)[-1] == "low")
        front.lock.popen.send_signal(signal.SIGSTOP)  # so that the listener is there before it
    with Listener.link_to(broker) as link:
        assert link.wait_connected(PATIENCE)
        link.publish("subscribed", b"by now", qos=1)
        assert link.flush(PATIENCE)
        listener = Listener(link)
        front.lock.popen.send_signal(signal.SIGCONT)
        until(lambda: len(listener.json("/alert")) == 2)
        forced, held = listener.json("/alert")
        assert (forced["alert"], held["alert"]) == ("forced_open", "held_open")
        assert forced["seconds_ago"] >= 1
        calm = {"online": True, "relay": False, "contact": "closed", "alarms": []}
        assert listener.json("/lock/status")[-1] == calm

    broker.kill()
    until(lambda: front.lock.find("cannot be reached"))
    ground(CONTACT, BUTTON)
    until(lambda: front.pulses() == 2)
    assert front.lock.end(signal.SIGTERM) == 0
    assert {levels(front, pin)[-1] for pin in (RELAY, LIGHT, SOUNDER)} == {"low"}


def test_the_light_blinks_a_prompt_and_an_opening_by_hand_raises_no_alarm(site, doorways, listener):
    front = doorways(site)
    ground = wire(front)
    front.lock_config.write_text(front.lock_config.read_text().replace("= 0.2", "= 60"))
    front.lock.start()
    until(lambda: listener.json("/challenge"))
    listener.link.publish("macegate/front/prompt", b'{"prompt": "turn_head"}')
    until(lambda: levels(front, LIGHT).count("high") >= 2)
    assert not front.pulses()

    by_hand = {"reason": "opened", "person": None, "person_id": None, "score": None}
    while not front.pulses():
        listener.link.publish(DECISION, accept_for_latest_nonce(front, listener, **by_hand))
        until(lambda: front.lock.find(f"Refused|{RELAY} high"))
    ground()
    until(lambda: any(status["contact"] == "open" for status in listener.json("/lock/status")))
    assert not front.lock.find("forced_open")

    front.lock.end()
    front.lock.lines.clear()
    front.lock.start("--make-safe")
    assert front.lock.popen.wait() == 0
    until(lambda: levels(front, LIGHT))
    assert [set(levels(front, pin)) for pin in (RELAY, LIGHT, SOUNDER)] == [{"low"}] * 3


def test_the_integrators_example_honours_a_genuine_accept_once(site, doorways, listener):
    front = doorways(site)
    front.lock = example = Service([sys.executable, EXAMPLE, front.lock_config])
    example.start()

    def genuine_among_fakes():
        accept = accept_for_latest_nonce(front, listener)
        forged = accept.replace(b'"id":"', b'"id":"forged')
        for payload in (b"junk", forged, accept, accept):
            listener.link.publish(DECISION, payload)
        return len(example.lines) >= 2

    until(genuine_among_fakes)
    example.end()
    unlocked = example.find(r"unlock ([0-9a-f]{32})\n")
    assert len(set(unlocked)) == len(example.lines)
