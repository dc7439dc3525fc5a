"""An accept opens once, and only now."""

import itertools
import signal
import sys
import time
import tomllib
from pathlib import Path

from edge.link.messages import NONCE_SECONDS
from tests.doorway import Service, frozen
from tests.messages import decision
from tests.rig import until

DECISION = "macegate/front/decision"
EXAMPLE = Path(__file__).parents[2] / "docs/examples/check_decisions.py"


def accept_for_latest_nonce(doorway, listener):
    """Signed as the door would."""
    listener.forget()
    nonce = until(lambda: listener.json("/challenge"))[-1]["nonce"]
    key = tomllib.loads(doorway.config.read_text())["keys"]["door_private"]
    return decision(nonce=nonce).sign(key)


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
    until(lambda: {"online": True, "relay": True} in listener.json("/lock/status"))
    assert front.lock.end(signal.SIGTERM) == 0
    assert front.lock.find(r"GPIO17 (\w+)")[-1] == "low"
    until(lambda: listener.json("/lock/status")[-1] == {"online": False, "relay": False})

    front.lock.restart()
    until(lambda: site("status")["doors"][0]["lock_online"])
    front.lock.end()
    until(lambda: site("status")["doors"][0]["lock_online"] is False)
    front.lock.lines.clear()
    front.lock.start("--make-safe")
    assert front.lock.popen.wait() == 0
    assert set(until(lambda: front.lock.find(r"GPIO17 (\w+)"))) == {"low"}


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
