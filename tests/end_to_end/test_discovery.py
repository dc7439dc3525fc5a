"""``macegate broker home-assistant``. check_home_assistant.py tries it on the real thing."""

import json
import re
from pathlib import Path

from edge.link.broker import BrokerSettings
from edge.link.client import Link
from edge.link.messages import Decision, LockStatus, Status
from edge.link.topics import Topics
from host_tools.fleet.home_assistant import discovery, discovery_topic
from tests.rig import Listener, until


def components(door):
    return json.loads(discovery(door))["components"]


def test_the_templates_read_only_members_that_their_messages_have():
    topics = Topics.of("front")
    members = {
        topics.decision: Decision.model_fields,
        topics.status: Status.model_fields,
        topics.lock_status: LockStatus.model_fields,
        topics.alert: ["alert"],
    }
    for config in components("front").values():
        read = set(re.findall(r"value_json\.(\w+)", json.dumps(config)))
        assert read
        assert read <= set(members[config["state_topic"]])


def test_doors_with_like_ids_share_no_entity():
    doors = "a", "a_lock", "a-lock", "A"
    ids = [config["unique_id"] for door in doors for config in components(door).values()]
    assert len(set(ids)) == len(ids)


def test_the_page_lists_each_entity():
    page = (Path(__file__).parents[2] / "docs/home-assistant.md").read_text()
    listed = re.findall(r"^\| `(\w+)` \| (event|switch|(?:binary )?sensor) ", page, re.MULTILINE)
    assert dict(listed) == {
        key: config["platform"].replace("_", " ") for key, config in components("front").items()
    }


def test_the_broker_comes_to_hold_just_the_sites_doors(site, broker):
    assert "no door" in site.refusal("broker", "home-assistant")
    site.add_door("front")
    site.add_door("back")
    assert site("broker", "home-assistant") == {"announced": ["back", "front"], "withdrawn": []}
    site("door", "remove", "back")
    assert site("broker", "home-assistant") == {"announced": ["front"], "withdrawn": ["back"]}
    with Link(BrokerSettings(url=broker.url), "latecomer", ["homeassistant/#"]) as link:
        (message,) = until(Listener(link).messages)
    assert (message.topic, message.payload) == (discovery_topic("front"), discovery("front"))
    for withdrawn in (["front"], []):
        assert site("broker", "home-assistant", "--remove")["withdrawn"] == withdrawn
