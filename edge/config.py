"""The door's ``edge.toml``."""

import os
from pathlib import Path

from pydantic import Field

from edge.access.rules import AccessSettings
from edge.cameras.settings import CameraSettings
from edge.crypto import Key
from edge.link.broker import BrokerSettings
from edge.link.topics import DoorId
from edge.schema import Schema
from edge.watcher import VisitSettings


class DoorKeys(Schema):
    site_public: Key = Field(description="Checks bundles.")
    door_private: Key = Field(description="Signs decisions and status.")
    shared: Key = Field(description="Opens what the host seals for this door.")


class EdgeConfig(Schema):
    door: DoorId = Field(description="The id given to `macegate door add`.")
    state: Path | None = Field(default=None, description="Where the bundle and audit log stay.")
    broker: BrokerSettings
    keys: DoorKeys
    camera: CameraSettings = CameraSettings.model_validate({})
    visit: VisitSettings = VisitSettings()
    access: AccessSettings = AccessSettings()

    def state_folder(self, config_path: Path) -> Path:
        """The setting, or else systemd's StateDirectory, or else ``state`` beside the config."""
        return config_path.parent / (self.state or os.environ.get("STATE_DIRECTORY") or "state")
