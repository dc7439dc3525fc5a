"""Visits through injected faults, with real doors, locks, host commands and Mosquitto over TLS."""

import argparse
import json
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from edge.config import EdgeConfig
from edge.config_file import read_config
from edge.doorkeeper import FRESH_SECONDS
from edge.link.client import Link
from edge.link.messages import NONCE_SECONDS
from edge.link.topics import Topics
from edge.lock.config import LockConfig
from host_tools.orl import orl_folder
from tests.doorway import Doorway, Service, SiteBroker, frozen
from tests.rig import PATIENCE, InProcessHost, until

MEMBERS, STRANGERS = ["s1", "s2", "s3", "s4"], ["s21", "s30"]
LATE_SECONDS = NONCE_SECONDS + 0.25
"""From decision to relay. The lock allows 2 s; the rest is for its log line on a busy machine."""
FLAT_MEGABYTES = 10
FAULTS = (
    *("kill_broker", "freeze_broker", "kill_door", "freeze_door", "kill_lock", "freeze_lock"),
    *("fill_disk", "unplug_camera", "replay_accepts", "send_junk", "kill_collector", "swap_bundle"),
)


class Post(Doorway):
    """A doorway with its visitors, and a record of who really stood there, and when."""

    def __init__(self, host, name):
        self.visits, self.unplugged = [], False
        self.accepts, self.topics = [], Topics.of(name)
        super().__init__(host, name)

    def cue(self, text):
        super().cue("unplugged" if self.unplugged else text)

    def receive_visitors(self, rng, done):
        while not done.is_set():
            person = rng.choice(MEMBERS if rng.random() < 0.8 else STRANGERS)
            came = time.time()
            self.show(person)
            time.sleep(0.4)
            self.visits.append((person, came, time.time()))
            self.leave()


class Soak:
    def __init__(self, folder, doors, stack):
        self.host = host = InProcessHost(folder)
        host("init")
        for member in MEMBERS:
            host("enroll", member, *sorted((orl_folder() / member).glob("[1-5].pgm")))
        self.broker = SiteBroker(host)
        self.posts = [Post(host, f"door{number}") for number in range(doors)]
        self.collector = Service(host.command("events", "--follow", "--json"))
        self.broker.configure()
        stack.callback(self.broker.kill)
        stack.callback(self.collector.end)
        self.broker.start()
        self.thieves = {}
        for post in self.posts:
            stack.callback(post.close)
            post.door.start()
            post.lock.start()
            # The worst eavesdropper: one who has the broker accounts of the lock and the door.
            as_lock = read_config(post.lock_config, LockConfig).broker
            as_door = read_config(post.config, EdgeConfig).broker
            self.thieves[post] = (
                stack.enter_context(Link(as_lock, f"ear-{post.name}", [post.topics.decision])),
                stack.enter_context(Link(as_door, f"mouth-{post.name}", [])),
            )
        host("push", "--timeout", 5 * PATIENCE)
        self.collector.start()

    def decided(self):
        return sum(len(post.decisions()) for post in self.posts)

    def inject(self, fault, rng):
        """The first door and its lock are never killed, so that their memory can be watched."""
        post = rng.choice(self.posts[1:] if fault.startswith("kill") else self.posts)
        getattr(self, fault)(post, rng)

    def kill_broker(self, _post, rng):
        self.broker.kill()
        time.sleep(rng.uniform(0, 1))
        self.broker.start()

    def freeze_broker(self, _post, rng):
        _freeze(self.broker.process.popen, rng)

    def kill_door(self, post, _rng):
        before = post.door.connections()
        post.door.restart()
        until(lambda: post.door.connections() > before, "the door to return")

    def freeze_door(self, post, rng):
        _freeze(post.door.popen, rng)

    def kill_lock(self, post, _rng):
        post.lock.restart()

    def freeze_lock(self, post, rng):
        _freeze(post.lock.popen, rng)

    def fill_disk(self, post, _rng):
        def two_decisions():
            enough = len(post.decisions()) + 2
            until(lambda: len(post.decisions()) >= enough, "decisions")

        with post.door.full_disk():
            two_decisions()
        two_decisions()  # and so it has saved again, before any kill

    def unplug_camera(self, post, rng):
        post.unplugged = True
        time.sleep(rng.uniform(1, 3))
        post.unplugged = False

    def replay_accepts(self, post, rng):
        ear, mouth = self.thieves[post]
        post.accepts += [m.payload for m in ear.receive(2) if b'"accept"' in m.payload]
        for payload in list(dict.fromkeys(post.accepts))[-20:]:
            mouth.publish(post.topics.decision, payload, retain=rng.random() < 0.5)

    def send_junk(self, post, rng):
        as_lock, as_door = self.thieves[post]
        for _ in range(20):
            as_lock.publish(post.topics.challenge, rng.randbytes(99))
            for topic in (post.topics.decision, post.topics.audit_backlog):
                as_door.publish(topic, rng.randbytes(999))

    def kill_collector(self, _post, _rng):
        self.collector.restart()

    def swap_bundle(self, _post, _rng):
        self.host("train")
        self.host.run("push", "--timeout", 0)

    def megabytes(self):
        services = {"door": self.posts[0].door, "lock": self.posts[0].lock}
        status = {n: Path(f"/proc/{s.popen.pid}/status").read_text() for n, s in services.items()}
        return {
            n: round(int(re.search(r"VmRSS:\s*(\d+)", s)[1]) / 1024, 1) for n, s in status.items()
        }

    def all_events(self):
        """Once no door has anything left to hand over."""
        time.sleep(NONCE_SECONDS)
        until(lambda: not self.host.run("events", "--since", "0s").stderr, "the last records")
        return self.host.lines("events")


def _freeze(popen, rng):
    with frozen(popen):
        time.sleep(rng.uniform(0.5, 3.5))


def judge_unlocks(post, events):
    """For each unlock its delay, and a count of what should never happen."""
    found, delays, used = Counter(late=0, double=0, unearned=0), [], set()
    unlocks = [(float(at), i) for at, i in post.lock.find(r"(\S+) Unlocking for decision (\w+)")]
    for at, decision_id in unlocks:
        event = events.get(decision_id)
        decided = datetime.fromisoformat(event["time"]).timestamp() if event else 0
        earned = [
            (person, came)
            for person, came, left in post.visits
            if event and person == event["person"] and came <= decided <= left + 2.5 * FRESH_SECONDS
        ]
        found["unearned"] += not earned
        found["double"] += (bool(earned) and used.issuperset(earned)) or decision_id in used
        found["late"] += at - decided > LATE_SECONDS
        used |= {decision_id, *[visit for visit in earned if visit not in used][:1]}
        delays.append(at - decided)
    found["unearned"] += max(post.pulses() - len(unlocks), 0)
    return delays, found


def run(folder, seed, visits, faults, doors):
    rng, done, began = random.Random(seed), threading.Event(), time.monotonic()
    plan = [fault for _ in range(faults) for fault in rng.sample(FAULTS, len(FAULTS))][:faults]
    with ExitStack() as stack, ThreadPoolExecutor(doors) as pool:
        soak = Soak(folder, doors, stack)
        crowds = [
            pool.submit(post.receive_visitors, random.Random(rng.random()), done)
            for post in soak.posts
        ]
        try:
            for number, fault in enumerate([*plan, None]):
                until(lambda: soak.decided() >= visits * number / faults, "visits")  # noqa: B023
                if number == min(len(FAULTS), faults // 2):
                    warm = soak.megabytes()
                if fault:
                    soak.inject(fault, rng)
        finally:
            done.set()
        for crowd in crowds:
            crowd.result()
        events, last = {event["id"]: event for event in soak.all_events()}, soak.megabytes()
    judged = [judge_unlocks(post, events) for post in soak.posts]
    delays = [delay for some, _ in judged for delay in some]
    services = [soak.collector, *(s for post in soak.posts for s in (post.door, post.lock))]
    logged = {decision_id for post in soak.posts for decision_id, _ in post.decisions()}
    failures = {key: sum(found[key] for _, found in judged) for key in judged[0][1]} | {
        "records_lost": len(logged - events.keys()) + sum(e["lost"] for e in events.values()),
        "crashes": sum(len(service.find("Traceback")) for service in services),
        "memory_grew": sum(last[name] - warm[name] > FLAT_MEGABYTES for name in last),
        "never_unlocked": sum(not some for some, _ in judged),
    }
    return {
        "seed": seed,
        "seconds": round(time.monotonic() - began),
        "visitors": sum(len(post.visits) for post in soak.posts),
        "visits_decided": len(logged),
        "faults": Counter(plan),
        "accepts": sum(event["decision"] == "accept" for event in events.values()),
        "unlocks": len(delays),
        "refused_by_locks": sum(len(post.lock.find("Refused")) for post in soak.posts),
        "slowest_unlock_seconds": round(max(delays, default=0), 2),
        "megabytes": {"warm": warm, "end": last},
        "failures": failures,
    }


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    for name, default in {"seed": 1, "visits": 1000, "faults": 100, "doors": 6}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    options = parser.parse_args()
    if options.doors < 2 or options.faults < 1:
        parser.error("give at least two doors and one fault")
    with tempfile.TemporaryDirectory() as folder:
        result = run(Path(folder), **vars(options))
    print(json.dumps(result, indent=2))
    sys.exit(any(result["failures"].values()))


if __name__ == "__main__":
    main()
