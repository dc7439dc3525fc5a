"""What the office knows of a person, beside their name and face."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge.errors import MacegateError
from host_tools.site.days import parse_day
from host_tools.site.groups import UNRESTRICTED
from host_tools.site.names import name_key
from host_tools.site.store import Site

MAX_NUMBER = 64
MAX_GROUPS_EACH = 20
COLUMNS = ("staff_number", "card", "first_day", "last_day", "suspended", "consent")


@dataclass(frozen=True)
class Details:
    """Days are text, as 2027-03-25. The first and last day count."""

    staff_number: str | None = None
    card: str | None = None
    groups: tuple[str, ...] = ()
    """In no group, a person may use every door at any time."""
    first_day: str | None = None
    last_day: str | None = None
    suspended: bool = False
    consent: str | None = None


def shown(details: Details) -> dict[str, str]:
    """By heading, as tables and rosters show them."""
    return {
        "Staff number": details.staff_number or "",
        "Card": details.card or "",
        "Groups": "; ".join(details.groups) or UNRESTRICTED,
        "First day": details.first_day or "",
        "Last day": details.last_day or "",
        "Suspended": "yes" if details.suspended else "no",
        "Consent": details.consent or "",
    }


def regrouped(details: Details, join: Sequence[str], leave: Sequence[str]) -> Details:
    held = {name_key(group): group for group in details.groups}
    for group in leave:
        if held.pop(name_key(group), None) is None:
            raise MacegateError(f"They are not in {group!r}; see `macegate people show`.")
    return replace(details, groups=(*held.values(), *join))


def _number(text: str | None, what: str) -> str | None:
    text = " ".join((text or "").split())
    if len(text) > MAX_NUMBER or not text.isprintable():
        raise MacegateError(f"A {what} has up to {MAX_NUMBER} plain characters; correct it.")
    return text or None


def _day(text: str | None) -> str | None:
    return parse_day(text) if text and text.strip() else None


def clean_details(details: Details) -> Details:
    """Each value in its one spelling. Blank text is no value."""
    groups = {name_key(group): group for group in details.groups}
    details = replace(
        details,
        staff_number=_number(details.staff_number, "staff number"),
        card=_number(details.card, "card number"),
        groups=tuple(groups[key] for key in sorted(groups)),
        first_day=_day(details.first_day),
        last_day=_day(details.last_day),
        consent=_day(details.consent),
    )
    if not (details.card or "").isascii():
        raise MacegateError("A card number holds only ASCII letters, digits and signs; retype it.")
    if len(groups) > MAX_GROUPS_EACH:
        raise MacegateError(f"A person can be in {MAX_GROUPS_EACH} groups; give fewer.")
    if details.first_day and details.last_day and details.last_day < details.first_day:
        raise MacegateError(
            f"The last day, {details.last_day}, is before the first, {details.first_day}; "
            "correct one."
        )
    return details


def store_details(site: Site, person_id: str, details: Details) -> None:
    """Part of the caller's transaction. ``details`` are clean."""
    for column in ("staff_number", "card"):
        query = f"SELECT name FROM people WHERE {column} = ? COLLATE NOCASE AND id != ?"  # noqa: S608
        value = getattr(details, column)
        if holder := site.db.execute(query, (value, person_id)).fetchone():
            what = column.replace("_", " ")
            raise MacegateError(f"{holder[0]} has {what} {value}; take it from them first.")
    update = f"UPDATE people SET ({', '.join(COLUMNS)}) = (?, ?, ?, ?, ?, ?) WHERE id = ?"  # noqa: S608
    site.db.execute(update, (*(getattr(details, column) for column in COLUMNS), person_id))
    site.db.execute("DELETE FROM memberships WHERE person = ?", (person_id,))
    for group in details.groups:
        try:
            site.db.execute("INSERT INTO memberships VALUES (?, ?)", (person_id, name_key(group)))
        except sqlite3.IntegrityError:
            raise MacegateError(
                f"There is no group {group!r}; see `macegate group list`, or add it."
            ) from None
