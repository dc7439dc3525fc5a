"""The pages under docs/ against the code."""

import json
import re
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from edge.access.person import Person
from edge.access.verdict import Reason, Verdict
from edge.bundle import Manifest
from edge.config import DoorKeys, EdgeConfig
from edge.link import messages
from edge.link.broker import BrokerSettings
from edge.link.reporter import Reporter
from edge.link.topics import Topics
from edge.lock.config import LockConfig, RelaySettings
from edge.watcher import Prompt, VisitSettings
from tests.messages import PRIVATE, PUBLIC

DOCS = Path(__file__).parents[3] / "docs"
MQTT = (DOCS / "mqtt.md").read_text()
SECTIONS = dict(re.findall(r"^### `(.+?)`\n(.*?)(?=^#|\Z)", MQTT, re.MULTILINE | re.DOTALL))
SCHEMAS = {
    "decision": messages.Decision,
    "challenge": messages.Challenge,
    "command": messages.Command,
    "status": messages.Status,
    "lock/status": messages.LockStatus,
    "audit/ack": messages.Ack,
    "audit/backlog": messages.Backlog,
}


def payload(topic):
    return re.search(r"```json\n(.*)\n```", SECTIONS[topic])[1].encode()


def test_each_topic_has_a_section():
    topics = {topic.removeprefix("macegate/d/") for topic in vars(Topics.of("d")).values()}
    assert {heading.removesuffix("/<id>") for heading in SECTIONS} == topics


@pytest.mark.parametrize(("topic", "schema"), SCHEMAS.items())
def test_each_payload_is_byte_for_byte_what_the_code_writes(topic, schema):
    assert PUBLIC in MQTT
    shown = payload(topic)
    if issubclass(schema, messages.Signed):
        assert schema.verify(shown, PUBLIC).sign(PRIVATE) == shown
    else:
        assert schema.parse(shown, topic).to_json() == shown


def test_the_other_payloads_have_the_members_that_the_door_sends():
    reporter = Reporter(link := mock.Mock(), "front", PRIVATE, mock.Mock())
    reporter.decide(Verdict(Reason.MATCH, np.ones(1, np.float32)), Person(id="1", name="Zoë"))
    reporter.prompt(Prompt.TURN_HEAD)
    reporter.alert_backoff(5)
    sent = dict(call.args for call in link.publish.call_args_list)
    for topic in ("audit", "prompt", "alert"):
        assert list(json.loads(payload(topic))) == list(json.loads(sent[f"macegate/front/{topic}"]))
    for member in Manifest.model_fields:
        assert f"`{member}`" in SECTIONS["bundle/manifest"]


def test_each_reason_and_prompt_is_explained():
    assert [word for word in (*Reason, *Prompt) if f"`{word}`" not in MQTT] == []


def test_each_setting_is_listed():
    page = (DOCS / "door.md").read_text()
    tables = {"": (EdgeConfig, LockConfig), "broker.": (BrokerSettings,), "keys.": (DoorKeys,)}
    tables |= {"visit.": (VisitSettings,), "relay.": (RelaySettings,)}
    keys = {t + key for t, schemas in tables.items() for s in schemas for key in s.model_fields}
    sections = {"camera", *(table.removesuffix(".") for table in tables)}
    assert [key for key in keys - sections if f"| `{key}` |" not in page] == []
