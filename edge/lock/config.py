"""The lock's ``lock.toml``."""

from pydantic import Field

from edge.crypto import Key
from edge.link.broker import BrokerSettings
from edge.link.topics import DoorId
from edge.schema import Schema


class RelaySettings(Schema):
    """The defaults suit a Pi at power-on, when GPIO 17 is pulled low."""

    pin: int = Field(default=17, ge=0, le=27, strict=True, description="The GPIO (BCM) number.")
    pulse_seconds: float = Field(default=3, ge=0.05, le=60, description="How long it unlocks.")
    active_high: bool = Field(default=True, description="Whether a high level unlocks.")


class LockConfig(Schema):
    door: DoorId = Field(description="The door whose accepts count.")
    door_public_key: Key = Field(description="Checks its decisions.")
    broker: BrokerSettings
    relay: RelaySettings = RelaySettings()
