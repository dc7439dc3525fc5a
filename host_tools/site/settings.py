"""What the operator has chosen for a site."""

from pydantic import Field

from edge.crypto import Key
from edge.link.broker import BrokerSettings
from edge.schema import Schema
from host_tools.site.store import Site

DEFAULT_BROKER = "mqtt://localhost:1883"
DEFAULT_RISK = 0.1


class _Risk(Schema):
    risk: float = Field(
        default=DEFAULT_RISK,
        ge=0.0001,
        le=10,
        description="The share of strangers' visits that may be accepted, in percent.",
    )


class Settings(_Risk):
    private_key: Key = Field(description="Signs bundles.")
    broker: BrokerSettings
    keep_days: int = Field(default=90, ge=1, le=36_500, description="How long events are kept.")
    time_zone: str = Field(default="UTC", description="That of groups' hours and people's days.")


def settings_of(site: Site) -> Settings:
    return Settings.parse(site.file("settings"), "The site's settings", "restore a backup")


def check_risk(percent: float) -> float:
    return _Risk.parse({"risk": percent}, "The settings").risk
