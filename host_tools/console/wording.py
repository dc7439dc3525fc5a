"""Doors, people and times, in the words of someone who looks after an office."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from markupsafe import Markup

from host_tools.console.jobs import Result
from host_tools.fleet.push import Outcome
from host_tools.fleet.status import DoorReport
from host_tools.site.people import Member
from host_tools.words import some


@dataclass(frozen=True)
class Sign:
    text: str
    tone: str = "plain"


def when(stamp: str, zone: ZoneInfo) -> str:
    moment = datetime.fromisoformat(stamp).astimezone(zone)
    day = {0: "Today", 1: "Yesterday"}.get((datetime.now(zone).date() - moment.date()).days)
    return f"{day or _day(moment.date())}, {moment:%H:%M}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def with_code(text: str) -> Markup:
    """Sets `commands` as code. Not for a sentence that may hold a name."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if i % 2 else p for i, p in parts)


def initial(name: str) -> str:
    return next((letter.upper() for letter in name if letter.isalnum()), "?")


def door_health(door: DoorReport | None) -> Sign:
    if door is None:
        return Sign("No news")
    if not door.online:
        return Sign("Offline", "bad")
    if door.problems or door.camera != "ok" or door.lock_online is False or door.bundle is None:
        return Sign("Needs attention", "warn")
    if door.paused or door.log_only:
        return Sign("Paused" if door.paused else "Only keeping a log", "warn")
    return Sign("Working", "good")


def person_signs(member: Member, today: date, advice: Collection[str]) -> list[Sign]:
    """What may keep someone out, whichever door they try. ``advice`` has the kinds about them."""
    details, signs = member.details, []
    if details.suspended:
        signs.append(Sign("Suspended", "bad"))
    if details.first_day and (first := date.fromisoformat(details.first_day)) > today:
        signs.append(Sign(f"Starts {_day(first)}"))
    if details.last_day and (last := date.fromisoformat(details.last_day)) < today:
        signs.append(Sign(f"Ended {_day(last)}", "bad"))
    if "no_door" in advice:
        signs.append(Sign("Groups open no door", "bad"))
    if not member.photos:
        signs.append(Sign("No photo", "warn"))
    elif set(advice) - {"no_door"}:
        signs.append(Sign("Check photos", "warn"))
    return signs


def pushed(outcome: Outcome, done: str, partly: str) -> Result:
    """``partly`` is followed by the doors that have not confirmed."""
    if not outcome.unconfirmed:
        return Result(done)
    doors = some([f"{door} ({why})" for door, why in outcome.unconfirmed.items()])
    note = "A door that is offline fetches the changes by itself when it comes back."
    return Result(f"{partly} {doors}.", "warn", [note])
