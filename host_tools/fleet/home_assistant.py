"""Home Assistant's MQTT discovery: a device for each door, which reads the door's own topics.

The host announces the doors, and they may not announce themselves: a discovery payload chooses its
own ids and topics, so whoever can write one can take over the entities of any other door.
"""

import json
from importlib.metadata import version

from edge.errors import MacegateError
from edge.link.messages import Alarm
from edge.link.topics import Topics
from host_tools.fleet.connection import Fleet

PAUSE_SECONDS = 86_400
_SILENT_SECONDS = 60
_SEND_SECONDS = 30
_ATTRIBUTES = (
    *("id", "door", "person", "person_id", "reason", "score", "liveness", "time", "expires_at"),
    "request_id",
)
_Config = dict[str, object]


def discovery_topic(door: str) -> str:
    return f"homeassistant/device/macegate/{door}/config"


def discovery(door: str) -> bytes:
    topics = Topics.of(door)
    entities = _events(topics) | _door_entities(topics) | _lock_entities(topics)
    components = {
        key: config
        | {
            "name": key.replace("_", " ").capitalize(),
            "unique_id": f"macegate/{door}/{key}",
            "default_entity_id": f"{config['platform']}.macegate_{door}_{key}",
        }
        for key, config in entities.items()
    }
    device = {
        "identifiers": [f"macegate/{door}"],
        "name": f"Macegate {door}",
        "manufacturer": "Macegate",
    }
    origin = {"name": "Macegate", "sw_version": version("macegate")}
    return json.dumps({"device": device, "origin": origin, "components": components}).encode()


def _events(topics: Topics) -> dict[str, _Config]:
    """Always available, so that no outage hides the last event. ``to_json`` keeps names as text."""
    members = "".join(f", {name}=value_json.{name}" for name in _ATTRIBUTES)
    return {
        "decision": {
            "platform": "event",
            "state_topic": topics.decision,
            "event_types": ["accept", "reject"],
            "value_template": f"{{{{ dict(event_type=value_json.decision{members}) | to_json }}}}",
            "icon": "mdi:face-recognition",
        },
        "alert": {
            "platform": "event",
            "state_topic": topics.alert,
            "event_types": ["repeated_rejects", *Alarm],
            "value_template": "{{ dict(value_json, event_type=value_json.alert) | to_json }}",
            "icon": "mdi:alert",
        },
    }


def _door_entities(topics: Topics) -> dict[str, _Config]:
    topic, diagnostic = topics.status, {"entity_category": "diagnostic"}
    health = _while_online(topic) | diagnostic | {"expire_after": _SILENT_SECONDS}

    def problem(test: str, member: str) -> _Config:
        return _binary(topic, test, "problem") | {
            "json_attributes_topic": topic,
            "json_attributes_template": f"{{{{ dict({member}={_member(member)}) | to_json }}}}",
        }

    def number(member: str) -> _Config:
        template = f"{{{{ {_member(member)} }}}}"
        return {"platform": "sensor", "state_topic": topic, "value_template": template}

    def pause(seconds: int) -> str:
        return json.dumps({"command": "pause", "seconds": seconds})

    return {
        "online": _binary(topic, "value_json.online", "connectivity") | diagnostic,
        "camera": problem("value_json.camera != 'ok'", "camera") | health,
        "problem": problem("value_json.problems", "problems") | health,
        "log_only": _binary(topic, "value_json.log_only") | health,
        "people": number("people") | health,
        "bundle": number("bundle") | health,
        "frame_rate": number("fps")
        | health
        | {"unit_of_measurement": "fps", "state_class": "measurement"},
        "pause": _while_online(topic)
        | {
            "platform": "switch",
            "state_topic": topic,
            "value_template": _on_if("value_json.paused"),
            "state_on": "ON",
            "state_off": "OFF",
            "command_topic": topics.command,
            "payload_on": pause(PAUSE_SECONDS),
            "payload_off": pause(0),
            "icon": "mdi:pause",
        },
    }


def _lock_entities(topics: Topics) -> dict[str, _Config]:
    topic = topics.lock_status
    online, wired = _while_online(topic), _while_online(topic, "value_json.contact")
    return {
        "lock_online": _binary(topic, "value_json.online", "connectivity")
        | {"entity_category": "diagnostic"},
        "relay": _binary(topic, "value_json.relay", "lock") | online,
        "contact": _binary(topic, "value_json.contact == 'open'", "door") | wired,
        **{
            alarm.value: _binary(topic, f"'{alarm}' in value_json.alarms", "problem")
            | (online if alarm is Alarm.EXIT_STUCK else wired)
            for alarm in Alarm
        },
    }


def _member(name: str) -> str:
    """Each template on a status first tests ``value``, which is empty when a door is removed."""
    return f"value_json.{name} if value else None"


def _on_if(test: str) -> str:
    return f"{{{{ 'ON' if value and {test} else 'OFF' }}}}"


def _binary(topic: str, test: str, device_class: str | None = None) -> _Config:
    return {
        "platform": "binary_sensor",
        "state_topic": topic,
        "value_template": _on_if(test),
        "device_class": device_class,
    }


def _while_online(topic: str, test: str = "value_json.online") -> _Config:
    template = f"{{{{ 'online' if value and {test} else 'offline' }}}}"
    return {"availability_topic": topic, "availability_template": template}


def announce(fleet: Fleet, doors: list[str]) -> list[str]:
    """Leave these doors on the broker for Home Assistant. Gives the others, which it withdrew."""
    link, wanted = fleet.link, {discovery_topic(door): discovery(door) for door in doors}
    link.subscribe(discovery_topic("+"))
    standing = {m.topic: m.payload for m in fleet.catch_up() if m.topic.endswith("/config")}
    withdrawn = sorted(standing.keys() - wanted.keys())
    for topic in withdrawn:
        link.publish(topic, b"", qos=1, retain=True)
    for topic, payload in wanted.items():
        if standing.get(topic) != payload:
            link.publish(topic, payload, qos=1, retain=True)
            standing |= {message.topic: message.payload for message in fleet.receive(0)}
    flushed = link.flush(_SEND_SECONDS)
    # A broker acknowledges what its rights refuse, so only our own copy proves that it was taken.
    standing |= {message.topic: message.payload for message in fleet.catch_up()}
    if not flushed or any(standing.get(topic) != payload for topic, payload in wanted.items()):
        raise MacegateError(
            link.problem
            or f"The broker drops the host's messages on {discovery_topic('+')}; let its account "
            "read and write there, or run `macegate broker config` again and restart the broker."
        )
    return [topic.split("/")[-2] for topic in withdrawn]
