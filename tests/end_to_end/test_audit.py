"""From a door's outbox to ``macegate events``."""

import signal

from edge.link.messages import Ack
from edge.link.outbox import Outbox
from tests.doorway import Service
from tests.messages import decision
from tests.rig import PATIENCE, until


def test_a_backlog_is_collected_whole_and_its_overflow_counted(site, broker, doorways):
    front = doorways(site)
    outbox, made = Outbox(front.state / "audit.db", limit=250), [decision() for _ in range(257)]
    for each in made:
        outbox.add(each)
    assert "No answer from front" in site.run("events").stderr
    front.door.start()
    until(lambda: site("status")["doors"][0]["online"])
    gap, *events = site.lines("events", "--timeout", PATIENCE)
    assert gap["lost"] == 7
    assert [event["id"] for event in events] == [each.id for each in made[7:]]
    assert "Audit records lost: 7" in site("status")["doors"][0]["problems"][0]
    assert outbox.answer(Ack(log="", seq=0, request="")).records == ()

    broker.kill()
    done = site.run("events", "--json")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 251)
    assert "collected earlier" in done.stderr


def test_follow_shows_each_event_once_through_an_outage(front, site, broker):
    follower = Service(site.command("events", "--follow", "--json"))
    follower.start()
    try:
        first, _ = front.visit("s1")
        until(lambda: follower.find(first))
        broker.kill()
        second, _ = front.visit("s30")
        broker.start()
        until(lambda: follower.find(second))
    finally:
        code = follower.end(signal.SIGINT)
    assert code == 0
    assert follower.find(r'"id": "(\w+)"') == [each for each, _ in front.decisions()]
