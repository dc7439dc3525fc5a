"""The door's ``edge.toml``."""

import os
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from edge.cameras.settings import CameraSettings
from edge.crypto import Key
from edge.errors import MacegateError
from edge.link.broker import BrokerSettings
from edge.link.topics import DoorId
from edge.schema import Schema
from edge.watcher import VisitSettings

_MAX_BYTES = 100_000
S = TypeVar("S", bound=Schema)


class DoorKeys(Schema):
    site_public: Key = Field(description="Checks bundles.")
    door_private: Key = Field(description="Signs decisions and status.")
    shared: Key = Field(description="Opens what the host seals for this door.")


class EdgeConfig(Schema):
    door: DoorId = Field(description="The id given to `macegate door add`.")
    state: Path | None = Field(default=None, description="Where the bundle and audit log stay.")
    broker: BrokerSettings
    keys: DoorKeys
    camera: CameraSettings = CameraSettings()
    visit: VisitSettings = VisitSettings()

    def state_folder(self, config_path: Path) -> Path:
        """The setting, or else systemd's StateDirectory, or else ``state`` beside the config."""
        return config_path.parent / (self.state or os.environ.get("STATE_DIRECTORY") or "state")


def read_config(path: Path, schema: type[S]) -> S:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise MacegateError(f"{path} is too large to be a config; check the path.")
        return schema.parse(tomllib.loads(content.decode("utf-8-sig")), str(path))
    except OSError as error:
        raise MacegateError(
            f"{path} cannot be read ({error.strerror}); `macegate door add` makes this file."
        ) from error
    except (ValueError, RecursionError) as error:
        raise MacegateError(f"{path} is not UTF-8 TOML ({error}); correct it.") from error
