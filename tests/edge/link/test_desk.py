"""Commands and orders, with the clock turned by the test and the link recorded."""

import json
import time
from unittest import mock

import pytest

from edge import crypto
from edge.access.outcome import Outcome
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.config import EdgeConfig
from edge.doorkeeper import Clocks, Doorkeeper
from edge.errors import MacegateError
from edge.link.client import Message
from edge.link.commands import ORDER_SECONDS, Capture, Claim, Open
from edge.link.desk import CLAIMS_A_MINUTE, Desk
from edge.link.reporter import Reporter
from tests.messages import PRIVATE

SITE = "22" * 32
ZOE = Person(id="ab12", name="Zoë Adams", card="0042")


class Door:
    def __init__(self, log_only=False):
        keys = {"site_public": crypto.public_key(SITE), "door_private": PRIVATE, "shared": SITE}
        access, broker = {"log_only": log_only}, {"url": "mqtt://127.0.0.1"}
        config = EdgeConfig(door="front", broker=broker, keys=keys, access=access)
        self.link, self.outbox = mock.Mock(), mock.Mock()
        self.reporter = Reporter(self.link, "front", PRIVATE, self.outbox, log_only=log_only)
        clocks = Clocks(time.monotonic, lambda: None)
        keeper = Doorkeeper("front", None, config.visit, config.access, clocks)
        self.desk = Desk(config, self.link, keeper, self.reporter)

    def hear(self, payload):
        payload = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.desk.hear(Message("macegate/front/command", payload, False, time.monotonic()))

    def sent(self, topic):
        calls = (call.args for call in self.link.publish.call_args_list)
        return [json.loads(payload) for name, payload in calls if name.endswith(topic)]

    def kept(self):
        entries = (call.args[0] for call in self.outbox.add.call_args_list)
        return [(e.decision, e.reason, e.person, e.operator) for e in entries]

    def order(self, kind=Open, key=SITE, **changes):
        self.hear({"command": "nonce", "request_id": "0" * 32})
        nonce = self.sent("reply")[-1]["nonce"]
        usual = {"door": "front", "request_id": "1" * 32, "nonce": nonce, "operator": "ade"}
        return kind(**usual | changes).sign(key)


@pytest.fixture
def door():
    return Door()


def test_an_open_is_one_accept_that_the_log_keeps_under_the_operators_name(door):
    door.hear(order := door.order())
    with pytest.raises(MacegateError, match="late, used"):
        door.hear(order)
    (accept,) = door.sent("decision")
    assert (accept["decision"], accept["reason"], accept["person"]) == ("accept", "opened", None)
    assert door.kept() == [("accept", "opened", None, "ade")]
    assert door.sent("reply")[-1]["decision_id"] == accept["id"]


@pytest.mark.parametrize(("kind", "more"), [(Open, {}), (Capture, {"seconds": 5})])
def test_an_order_must_be_the_sites_for_this_door_and_its_nonce(door, kind, more):
    unsigned = json.loads(door.order(kind, **more))
    del unsigned["signature"]
    for order in (
        unsigned,
        door.order(kind, key=PRIVATE, **more),
        door.order(kind, door="back", **more),
        door.order(kind, nonce="2" * 32, **more),
        Door().order(kind, **more),  # from before a restart
    ):
        with pytest.raises(MacegateError):
            door.hear(order)
    late = door.order(kind, **more)
    later = mock.patch("time.monotonic", return_value=time.monotonic() + ORDER_SECONDS)
    with later, pytest.raises(MacegateError, match="late"):
        door.hear(late)
    assert (door.kept(), door.sent("decision"), door.desk.sitting) == ([], [], None)


def test_a_capture_is_logged_runs_alone_and_ends_by_itself(door):
    door.hear(door.order(Capture, seconds=60))
    door.hear(door.order(Capture, seconds=60))
    assert "someone else" in door.sent("reply")[-1]["problem"]
    door.hear({"command": "claim", "request_id": "a", "card": "1"})
    assert [(d["request_id"], d["reason"]) for d in door.sent("decision")] == [("a", "capturing")]
    assert door.kept()[0] == ("reject", "capturing", None, "ade")
    door.desk.finish_capture(time.monotonic() + 60, "ok")
    assert door.desk.sitting is None
    assert door.sent("reply")[-1]["problem"].startswith("No face was seen.")


def test_a_log_only_door_publishes_no_decision_no_accept_and_no_alert():
    door = Door(log_only=True)
    door.reporter.decide(Outcome(Reason.MATCH, ZOE))
    door.reporter.alert_backoff(5)
    door.hear(door.order())
    assert door.sent("decision") == door.sent("alert") == []
    assert [(d["decision"], d["person"]) for d in door.sent("audit")] == [("reject", None)] * 2
    assert door.kept() == [
        ("reject", "log_only", "Zoë Adams", None),
        ("reject", "log_only", None, "ade"),
    ]
    assert "log_only" in door.sent("reply")[-1]["problem"]


def test_only_the_log_names_someone_who_was_refused(door):
    door.reporter.decide(Outcome(Reason.EXPIRED, ZOE))
    for said in (*door.sent("decision"), *door.sent("audit")):
        assert (said["reason"], said["person"], said["person_id"]) == ("expired", None, None)
    assert door.kept() == [("reject", "expired", "Zoë Adams", None)]


def test_a_repeated_claim_gets_no_second_answer_and_a_flood_is_cut_off(door):
    door.hear({"command": "claim", "request_id": 0, "card": 7})
    with pytest.raises(MacegateError, match="repeats"):
        door.hear({"command": "claim", "request_id": "0", "card": "7"})
    for number in range(1, CLAIMS_A_MINUTE):
        door.hear({"command": "claim", "request_id": number, "card": 7})
    with pytest.raises(MacegateError, match="in a minute"):
        door.hear({"command": "claim", "request_id": "more", "card": "7"})
    answered = [decision["request_id"] for decision in door.sent("decision")]
    assert answered == list(map(str, range(CLAIMS_A_MINUTE)))


@pytest.mark.parametrize("named", [{}, {"card": "1", "person": "Zoë"}, {"card": ""}])
def test_a_claim_names_a_card_or_a_person(door, named):
    with pytest.raises(MacegateError, match="card"):
        door.hear({"command": "claim", "request_id": "a", **named})


def test_a_claim_fits_exactly_one_person_or_nobody():
    def holder(*others, **named):
        return Claim(request_id="a", **named).holder((ZOE, Person(id="x", name="Ade"), *others))

    assert holder(card="0042\r\n") is holder(person="ab12") is ZOE
    assert holder(person=" ZOE\u0308  adams") is ZOE
    assert holder(kim := Person(id="y", name="O\u2019Brien"), person="o'brien") is kim
    assert holder(card="42") is holder(card=" ") is holder(person="0042") is None
    assert holder(Person(id="y", name="Kim", card="0042"), card="0042") is None
