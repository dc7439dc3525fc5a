"""The pages under docs/ against the code."""

import json
import re
from pathlib import Path
from unittest import mock

import pytest

from edge import crypto
from edge.access.outcome import Outcome
from edge.access.person import Grant, Person
from edge.access.prompt import Prompt
from edge.access.reasons import Reason
from edge.access.rules import AccessSettings
from edge.bundle import Manifest
from edge.config import DoorKeys, EdgeConfig
from edge.link import commands, messages
from edge.link.broker import BrokerSettings
from edge.link.reporter import Reporter
from edge.link.topics import Topics
from edge.watcher import VisitSettings
from tests.messages import PRIVATE, PUBLIC

DOCS = Path(__file__).parents[3] / "docs"
MQTT = (DOCS / "mqtt.md").read_text()
SECTIONS = dict(re.findall(r"^### `(.+?)`\n(.*?)(?=^#|\Z)", MQTT, re.MULTILINE | re.DOTALL))
SCHEMAS = {
    "decision": messages.Decision,
    "challenge": messages.Challenge,
    "reply": commands.Reply,
    "capture": commands.CapturedFace,
    "status": messages.Status,
    "lock/status": messages.LockStatus,
    "audit/ack": messages.Ack,
    "audit/backlog": messages.Backlog,
}


SITE = "22" * 32


def payloads(topic):
    found = re.findall(r"```json\n(.*)\n```", SECTIONS[topic])
    assert found
    return [text.encode() for text in found]


def test_each_topic_has_a_section():
    topics = {topic.removeprefix("macegate/d/") for topic in vars(Topics.of("d")).values()}
    assert {heading.removesuffix("/<id>") for heading in SECTIONS} == topics


@pytest.mark.parametrize(("topic", "schema"), SCHEMAS.items())
def test_each_payload_is_byte_for_byte_what_the_code_writes(topic, schema):
    assert PUBLIC in MQTT
    for shown in payloads(topic):
        if issubclass(schema, messages.Signed):
            assert schema.verify(shown, PUBLIC).sign(PRIVATE) == shown
        else:
            assert schema.parse(shown, topic).to_json() == shown


def test_each_command_is_shown_and_is_one_that_the_door_takes():
    key = crypto.public_key(SITE)
    assert key in MQTT
    taken = [commands.parse_command(shown, key).command for shown in payloads("command")]
    assert taken == ["pause", "claim", "claim", "nonce", "open", "capture"]


def test_the_locks_alert_is_what_the_code_writes():
    _, shown = payloads("alert")
    assert messages.LockAlert.parse(shown, "").to_json() == shown


def test_the_other_payloads_have_the_members_that_the_door_sends():
    reporter = Reporter(link := mock.Mock(), "front", PRIVATE, mock.Mock())
    reporter.decide(Outcome(Reason.MATCH, Person(id="1", name="Zoë")))
    reporter.prompt(Prompt.TURN_HEAD)
    reporter.alert_backoff(5)
    sent = dict(call.args for call in link.publish.call_args_list)
    for topic in ("audit", "prompt", "alert"):
        shown, real = payloads(topic)[0], sent[f"macegate/front/{topic}"]
        assert list(json.loads(shown)) == list(json.loads(real))
    for member in (*Manifest.model_fields, *Person.model_fields, *Grant.model_fields):
        assert f"`{member}`" in SECTIONS["bundle/manifest"]


def test_each_reason_and_prompt_is_explained():
    assert [word for word in (*Reason, *Prompt, *messages.Alarm) if f"`{word}`" not in MQTT] == []


def test_each_setting_is_listed():
    page = (DOCS / "door.md").read_text()
    tables = {"": (EdgeConfig,), "broker.": (BrokerSettings,), "keys.": (DoorKeys,)}
    tables |= {"visit.": (VisitSettings,), "access.": (AccessSettings,)}
    keys = {t + key for t, schemas in tables.items() for s in schemas for key in s.model_fields}
    sections = {"camera", *(table.removesuffix(".") for table in tables)}
    assert [key for key in keys - sections if f"| `{key}` |" not in page] == []
