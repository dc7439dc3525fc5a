"""The people of a site, and their portraits."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from edge.errors import MacegateError
from host_tools.site.details import Details, clean_details, store_details
from host_tools.site.names import clean_name, name_key
from host_tools.site.store import Site
from host_tools.words import some

if TYPE_CHECKING:
    from host_tools.site.portraits import Portrait

MAX_PEOPLE = 20_000
MAX_PORTRAITS = 200


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    enrolled: str
    photos: tuple[str, ...]
    """The ids of their portraits. With none, they are on the roster but in no bundle."""
    details: Details = field(default_factory=Details)

    @property
    def name_keys(self) -> set[str]:
        """Ann Lee (1042) answers to that, and to Ann Lee."""
        mark = re.escape((self.details.staff_number or "0").casefold())
        key = name_key(self.name)
        return {key, re.sub(rf" \((\d+|{mark})\)$", "", key)}

    def record(self) -> dict[str, Any]:
        """Flat, for JSON."""
        own = {"id": self.id, "name": self.name, "enrolled": self.enrolled}
        return own | asdict(self.details) | {"photos": len(self.photos)}


def _members(site: Site, where: str = "", values: Sequence[str] = ()) -> list[Member]:
    query = f"""
        SELECT id, name, enrolled, staff_number, card, first_day, last_day, suspended, consent,
            (SELECT json_group_array(portraits.id) FROM portraits WHERE person = people.id),
            (SELECT json_group_array(groups.name) FROM memberships
                JOIN groups ON grp = groups.name_key WHERE person = people.id)
        FROM people {where} ORDER BY number"""  # noqa: S608  (no user's text is in it)
    members = []
    for row in site.db.execute(query, values):
        id_, name, enrolled, staff, card, first, last, suspended, consent, photos, groups = row
        groups = tuple(sorted(json.loads(groups), key=name_key))
        details = Details(staff, card, groups, first, last, bool(suspended), consent)
        members.append(Member(id_, name, enrolled, tuple(sorted(json.loads(photos))), details))
    return members


def everyone(site: Site) -> list[Member]:
    return _members(site)


def named(site: Site, name: str) -> Member | None:
    return next(iter(_members(site, "WHERE name_key = ?", [name_key(name)])), None)


def with_id(site: Site, person_id: str) -> Member | None:
    return next(iter(_members(site, "WHERE id = ?", [person_id])), None)


def known_as(site: Site, name_or_id: str) -> Member | None:
    """By name, id or staff number, in that order."""
    if member := named(site, name_or_id) or with_id(site, name_or_id):
        return member
    return next(iter(_members(site, "WHERE staff_number = ? COLLATE NOCASE", [name_or_id])), None)


def namesakes(site: Site, name: str) -> list[Member]:
    """Those who have this name, with a number after it."""
    key = name_key(name)
    starting = _members(site, "WHERE name_key > ? AND name_key < ?", [f"{key} (", f"{key} )"])
    return [member for member in starting if key in member.name_keys]


def meant_by(site: Site, name: str) -> Member | None:
    """Whose photos these are; None is someone new. A second record would lack their limits."""
    if member := known_as(site, name):
        return member
    if others := [member.name for member in namesakes(site, name)]:
        raise MacegateError(
            f"{name} could mean {some(others)}; give that name or their staff number, "
            "or for someone new add an initial."
        )
    return None


def find(site: Site, name_or_id: str) -> Member:
    if member := known_as(site, name_or_id):
        return member
    alike = _members(site, "WHERE instr(name_key, ?)", [name_key(name_or_id)])
    remedy = f"did you mean {' or '.join(m.name for m in alike)}? See" if 0 < len(alike) < 5 else ""
    raise MacegateError(
        f"Nobody is called {name_or_id!r}; {remedy or 'see'} `macegate people list`."
    )


def check_room(people: int) -> None:
    if people > MAX_PEOPLE:
        raise MacegateError(f"A site holds {MAX_PEOPLE} people; remove some, or split it.")


def insert_person(site: Site, name: str) -> str:
    """Part of the caller's transaction. Gives the new id."""
    person_id, today = secrets.token_hex(8), datetime.now(UTC).date().isoformat()
    row = (person_id, clean_name(name), name_key(name), today)
    site.db.execute("INSERT INTO people (id, name, name_key, enrolled) VALUES (?, ?, ?, ?)", row)
    return person_id


def rename(site: Site, person_id: str, name: str) -> None:
    """Part of the caller's transaction."""
    if (holder := named(site, name)) and holder.id != person_id:
        raise MacegateError(f"Someone is called {name!r} already; choose another name.")
    row = (clean_name(name), name_key(name), person_id)
    site.db.execute("UPDATE people SET name = ?, name_key = ? WHERE id = ?", row)


def new_portraits(
    name: str, held: Sequence[str], portraits: Sequence["Portrait"]
) -> list["Portrait"]:
    """Those of ``portraits`` whose ids are not ``held``, each once."""
    new = {portrait.id: portrait for portrait in portraits if portrait.id not in held}
    if len(held) + len(new) > MAX_PORTRAITS:
        raise MacegateError(f"{name} would have over {MAX_PORTRAITS} photos; five to ten will do.")
    return list(new.values())


def insert_portraits(site: Site, person_id: str, portraits: Sequence["Portrait"]) -> None:
    """Part of the caller's transaction."""
    rows = [
        (person_id, p.id, p.source, *p.measure(), p.points.astype("<f4").tobytes(), p.jpeg)
        for p in portraits
    ]
    site.db.executemany("INSERT INTO portraits VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def add_portraits(
    site: Site, name: str, portraits: Sequence["Portrait"], details: Details | None = None
) -> tuple[str, int]:
    """Enrol ``name`` if they are new. Gives their id, and how many portraits were new.

    ``details`` are stored in the same step, so that nobody is ever held without their limits.
    """
    member = named(site, name)
    new = new_portraits(name, member.photos if member else (), portraits)
    with site.db:
        if member is None:
            check_room(site.db.execute("SELECT count(*) FROM people").fetchone()[0] + 1)
        person_id = member.id if member else insert_person(site, name)
        insert_portraits(site, person_id, new)
        if details is not None:
            store_details(site, person_id, clean_details(details))
    return person_id, len(new)


def portraits_of(site: Site, person_id: str) -> list["Portrait"]:
    """In the order of enrolment."""
    import numpy as np

    from host_tools.site.portraits import Portrait

    query = "SELECT jpeg, points, source FROM portraits WHERE person = ? ORDER BY rowid"
    return [
        Portrait(jpeg, np.frombuffer(points, "<f4").reshape(5, 2), source)
        for jpeg, points, source in site.db.execute(query, (person_id,))
    ]


def edit(
    site: Site,
    member: Member,
    name: str | None = None,
    drop: Sequence[str] = (),
    details: Details | None = None,
    *,
    unrestricted: bool = False,
) -> None:
    """Rename someone, drop portraits by their ids, and replace their details: all or nothing.

    Leaving their last group opens every door to them, so it takes ``unrestricted`` to say so.
    """
    if unknown := set(drop) - set(member.photos):
        raise MacegateError(
            f"{member.name} has no photo {min(unknown)!r}; see `macegate people show`."
        )
    if drop and set(drop) == set(member.photos):
        raise MacegateError(f"{member.name} would have no photo left; enrol another first.")
    details = clean_details(details or member.details)
    if member.details.groups and not details.groups and not unrestricted:
        raise MacegateError(
            f"In no group, {member.name} could use every door at any time; "
            "give them another group, suspend them, or make them unrestricted."
        )
    with site.db:
        rename(site, member.id, member.name if name is None else name)
        store_details(site, member.id, details)
        rows = [(member.id, portrait) for portrait in drop]
        site.db.executemany("DELETE FROM portraits WHERE person = ? AND id = ?", rows)
