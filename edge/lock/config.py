"""The lock's ``lock.toml``. The default pins are those that a Pi pulls low at power-on."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from edge.crypto import Key
from edge.link.broker import BrokerSettings
from edge.link.topics import DoorId
from edge.schema import Schema

_Pin = Annotated[int, Field(ge=0, le=27, strict=True, description="The GPIO (BCM) number.")]
_Seconds = Annotated[float, Field(strict=True)]


class OutputSettings(Schema):
    pin: _Pin
    active_high: bool = Field(default=True, description="False if a low level switches it on.")


class RelaySettings(OutputSettings):
    """The relay, which is on while the door is unlocked."""

    pin: _Pin = 17
    pulse_seconds: _Seconds = Field(default=3, ge=0.05, le=60, description="How long it unlocks.")


class LightSettings(OutputSettings):
    """A light that blinks the door's prompt, and is steady while it is unlocked."""

    pin: _Pin = 23


class SounderSettings(OutputSettings):
    """A buzzer, or an alarm panel's input, which is on during an alarm."""

    pin: _Pin = 24


class ExitButtonSettings(Schema):
    """A request-to-exit button, between the pin and ground."""

    pin: _Pin = 27
    normally_closed: bool = Field(default=False, description="True if a press breaks the circuit.")
    unlocks: bool = Field(default=True, description="False if it only excuses the door's opening.")


class ContactSettings(Schema):
    """A door contact, between the pin and ground."""

    pin: _Pin = 22
    normally_closed: bool = Field(default=True, description="True if a shut door closes it.")
    held_open_seconds: _Seconds = Field(
        default=30, ge=1, le=86_400, description="How long the door may stay open."
    )
    grace_seconds: _Seconds = Field(
        default=2, ge=0, le=60, description="How long after the pulse it may still be opened."
    )


class LockConfig(Schema):
    door: DoorId = Field(description="The door whose accepts count.")
    door_public_key: Key = Field(description="Checks its decisions.")
    broker: BrokerSettings
    relay: RelaySettings = RelaySettings()
    exit_button: ExitButtonSettings | None = None
    contact: ContactSettings | None = None
    light: LightSettings | None = None
    sounder: SounderSettings | None = None

    @model_validator(mode="after")
    def _check_pins(self) -> Self:
        users: dict[int, str] = {}
        for name in PARTS:
            if (part := getattr(self, name)) and users.setdefault(part.pin, name) != name:
                raise ValueError(f"[{users[part.pin]}] and [{name}] both use GPIO {part.pin}")
        return self


PARTS: dict[str, type[Schema]] = {
    "relay": RelaySettings,
    "exit_button": ExitButtonSettings,
    "contact": ContactSettings,
    "light": LightSettings,
    "sounder": SounderSettings,
}
"""The sections for what can be wired to a lock."""
