"""How each door is doing."""

from dataclasses import dataclass

from edge.link.messages import Status
from host_tools.fleet.connection import Fleet


@dataclass(frozen=True)
class DoorReport:
    id: str
    online: bool
    bundle: int | None
    """For a door that is offline, the last that it confirmed."""
    up_to_date: bool
    camera: str | None
    fps: float | None
    liveness: bool | None
    paused: bool
    lock_online: bool | None
    """None if no lock has been heard of."""
    problems: list[str]


def why_behind(status: Status | None, version: int) -> str:
    if status is None:
        return "never seen"
    if not status.online:
        return "offline"
    if (status.bundle or 0) > version:
        return f"it has bundle {status.bundle}, so run `macegate train` to get past that"
    return " ".join(status.problems).rstrip(".") or "no answer yet"


def report(fleet: Fleet, version: int | None) -> list[DoorReport]:
    reports = []
    for door in fleet.doors.values():
        status, lock = fleet.statuses.get(door.id, Status(online=False)), fleet.locks.get(door.id)
        reports.append(
            DoorReport(
                id=door.id,
                online=status.online,
                bundle=status.bundle if status.online else door.confirmed,
                up_to_date=version is not None and door.confirmed == version,
                camera=status.camera,
                fps=status.fps,
                liveness=status.liveness,
                paused=status.paused,
                lock_online=None if lock is None else lock.online,
                problems=list(status.problems),
            )
        )
    return reports
