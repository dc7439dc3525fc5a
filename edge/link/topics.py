"""A door's topics. They hold its id and opaque hashes, never a person's name."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

DoorId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,47}$")]


@dataclass(frozen=True)
class Topics:
    decision: str
    challenge: str
    prompt: str
    alert: str
    status: str
    lock_status: str
    command: str
    reply: str
    capture: str
    check: str
    audit: str
    audit_ack: str
    audit_backlog: str
    bundle_manifest: str
    bundle_piece: str
    """Followed by a slash and the piece's id."""

    @classmethod
    def of(cls, door: str) -> "Topics":
        names = cls.__dataclass_fields__
        return cls(**{name: f"macegate/{door}/{name.replace('_', '/')}" for name in names})

    def piece(self, piece_id: str) -> str:
        return f"{self.bundle_piece}/{piece_id}"
