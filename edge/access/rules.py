"""Whether someone who was recognised may pass this door now."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from edge.access.hours import ALWAYS, DAY, within
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.schema import Schema


class AccessSettings(Schema):
    log_only: bool = Field(default=False, description="Keep the log, and publish no decision.")
    require_claim: bool = Field(default=False, description="Judge a face only after a card.")
    claim_seconds: float = Field(
        default=5, ge=1, le=60, description="How long after a card its face may come."
    )
    clock_marker: Path = Field(
        default=Path("/run/systemd/timesync/synchronized"),
        description="A file that exists once the clock has been synchronised since boot.",
    )


def refusal(person: Person, door: str | None, now: datetime | None) -> Reason | None:
    """The rule that keeps ``person`` out, if one does.

    ``door`` is None for any door. ``now`` is an aware time, or None if the clock is not trusted.
    """
    if person.suspended:
        return Reason.SUSPENDED
    here = [
        ALWAYS if grant.hours is None else grant.hours
        for grant in person.grants
        if grant.doors is None or any(d.lower() == (door or d).lower() for d in grant.doors)
    ]
    if not here:
        return Reason.WRONG_DOOR
    if ALWAYS in here and not (person.first_day or person.last_day):
        return None
    if now is None or (local := _local(now, person.timezone)) is None:
        return Reason.CLOCK_UNTRUSTED
    if person.first_day and local.date() < person.first_day:
        return Reason.NOT_STARTED
    if person.last_day and local.date() > person.last_day:
        return Reason.EXPIRED
    minute = local.weekday() * DAY + local.hour * 60 + local.minute
    return None if any(within(hours, minute) for hours in here) else Reason.OUTSIDE_HOURS


def _local(now: datetime, timezone: str) -> datetime | None:
    """A zone that this door lacks refuses people, not the bundle, which may be removing someone."""
    try:
        return now.astimezone(ZoneInfo(timezone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
