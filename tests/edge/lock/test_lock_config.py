import re
from pathlib import Path

import pytest

from edge.config_file import parse_config
from edge.errors import MacegateError
from edge.link.messages import Alarm, LockAlert, LockStatus
from edge.lock.config import PARTS, LockConfig
from host_tools.fleet.lock_wiring import WIRING
from tests.messages import PUBLIC

PAGE = Path(__file__).parents[3] / "docs/lock.md"
START = f'door = "front"\ndoor_public_key = "{PUBLIC}"\n[broker]\nurl = "mqtt://localhost"\n'


def parse(text):
    return parse_config((START + text).encode(), LockConfig, "lock.toml")


def test_a_new_file_wires_the_relay_alone_and_shows_every_default():
    assert parse(WIRING) == parse("")
    uncommented = parse(re.sub("^# ", "", WIRING, flags=re.MULTILINE))
    assert {name: getattr(uncommented, name) for name in PARTS} == {
        name: schema() for name, schema in PARTS.items()
    }


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("[light]\npin = 17", r"\[relay\] and \[light\] both use GPIO 17"),
        ("[contact]\n[exit_button]\npin = 22", r"\[exit_button\] and \[contact\]"),
        ("[contact]\npin = 40", "contact.pin"),
        ("[relay]\npulse_seconds = 3000", "relay.pulse_seconds"),
        ("[relay]\npulse_seconds = true", "relay.pulse_seconds"),
        ("[contact]\nheld_open_seconds = nan", "contact.held_open_seconds"),
        ("[exit]", "unknown key 'exit'"),
    ],
)
def test_a_slip_is_named(text, why):
    with pytest.raises(MacegateError, match=why):
        parse(text)


def test_the_page_has_each_setting_alarm_and_payload():
    page = PAGE.read_text()
    keys = [f"{name}.{key}" for name, schema in PARTS.items() for key in schema.model_fields]
    assert [word for word in (*keys, *Alarm) if f"| `{word}` |" not in page] == []
    shown = re.findall(r"```json\n(.*)\n```", page)
    for schema, payload in zip((LockStatus, LockAlert), shown, strict=True):
        assert schema.parse(payload.encode(), "It").to_json().decode() == payload
    assert parse(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]).contact
