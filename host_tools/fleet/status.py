"""How each door is doing."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from edge.filters.stack import StackRunner
from edge.link.messages import LockStatus, Status
from host_tools.fleet.connection import Fleet
from host_tools.site import bundles
from host_tools.site.events import lost_records
from host_tools.site.store import Site

_CLOCK_SLACK = timedelta(minutes=5)


@dataclass(frozen=True)
class DoorReport:
    id: str
    online: bool
    bundle: int | None
    """For a door that is offline, the last that it confirmed."""
    bundle_arriving: int | None
    up_to_date: bool
    camera: str | None
    fps: float | None
    liveness: bool | None
    paused: bool
    log_only: bool
    require_claim: bool
    lock_online: bool | None
    """None if no lock has been heard of."""
    problems: list[str]


def why_behind(status: Status | None, version: int) -> str:
    if status is None:
        return "never seen"
    if not status.online:
        return "offline"
    if status.problems:
        return " ".join(status.problems).rstrip(".")
    if (status.bundle or 0) >= version:
        return f"it has bundle {status.bundle}, so run `macegate train` to get past that"
    return "still receiving it" if status.bundle_arriving else "no answer yet"


def stack_layers(site: Site) -> int | None:
    """Of the newest bundle. None if it has no stack, or there is no bundle."""
    if bundles.newest(site) is None:
        return None
    signed, pieces = bundles.read_newest(site)
    model = b"".join(pieces.get(name, b"") for name in bundles.manifest_of(site, signed).stack)
    return StackRunner(model).depth if model else None


def _problems(site: Site, door_id: str, status: Status, lock: LockStatus | None) -> list[str]:
    problems = list(status.problems)
    if lock:
        problems += [
            f"Its lock reports {a.replace('_', ' ')}; check the door." for a in lock.alarms
        ]
    if status.time and abs(datetime.now(UTC) - status.time) > _CLOCK_SLACK:
        problems.append(
            f"Its last report is dated {status.time:%Y-%m-%d %H:%M} UTC: its clock is wrong, which "
            "misdates its events, or it has gone without the broker noticing; check the door."
        )
    if lost := lost_records(site, door_id):
        problems.append(f"Audit records lost: {lost}; run `macegate events` more often.")
    return problems


def report(fleet: Fleet, version: int | None) -> list[DoorReport]:
    reports, newest = [], bundles.signed_manifest(fleet.site, version)
    for door in fleet.doors.values():
        status, lock = fleet.statuses.get(door.id, Status(online=False)), fleet.locks.get(door.id)
        reports.append(
            DoorReport(
                id=door.id,
                online=status.online,
                bundle=status.bundle if status.online else door.confirmed,
                bundle_arriving=status.bundle_arriving,
                up_to_date=door.holds(newest),
                camera=status.camera,
                fps=status.fps,
                liveness=status.liveness,
                paused=status.paused,
                log_only=status.log_only,
                require_claim=status.require_claim,
                lock_online=None if lock is None else lock.online,
                problems=_problems(fleet.site, door.id, status, lock),
            )
        )
    return reports
