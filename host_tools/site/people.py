"""The people of a site, and their portraits."""

import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from edge.errors import MacegateError
from host_tools.site.names import clean_name, name_key
from host_tools.site.store import Site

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
    """The ids of their portraits."""


def _members(site: Site, where: str = "", values: Sequence[str] = ()) -> list[Member]:
    query = f"""
        SELECT id, name, enrolled,
            (SELECT group_concat(portraits.id) FROM portraits WHERE person = people.id)
        FROM people {where} ORDER BY number"""  # noqa: S608  (no user's text is in it)
    rows = site.db.execute(query, values)
    return [Member(id_, name, day, tuple(sorted(ids.split(",")))) for id_, name, day, ids in rows]


def everyone(site: Site) -> list[Member]:
    return _members(site)


def _named(site: Site, name: str) -> Member | None:
    return next(iter(_members(site, "WHERE name_key = ?", [name_key(name)])), None)


def find(site: Site, name_or_id: str) -> Member:
    member = _named(site, name_or_id) or next(
        iter(_members(site, "WHERE id = ?", [name_or_id])), None
    )
    if member is None:
        raise MacegateError(f"Nobody is called {name_or_id!r}; see `macegate people list`.")
    return member


def add_portraits(site: Site, name: str, portraits: Sequence["Portrait"]) -> tuple[str, int]:
    """Enrol ``name`` if they are new. Gives their id, and how many portraits were new."""
    member = _named(site, name)
    person_id, held = (member.id, member.photos) if member else (secrets.token_hex(8), ())
    new = {portrait.id: portrait for portrait in portraits if portrait.id not in held}
    if len(held) + len(new) > MAX_PORTRAITS:
        raise MacegateError(f"{name} would have over {MAX_PORTRAITS} photos; five to ten will do.")
    with site.db:
        if member is None:
            if site.db.execute("SELECT count(*) FROM people").fetchone()[0] >= MAX_PEOPLE:
                raise MacegateError(f"A site holds {MAX_PEOPLE} people; remove some, or split it.")
            today = datetime.now(UTC).date().isoformat()
            row = (person_id, clean_name(name), name_key(name), today)
            site.db.execute("INSERT INTO people VALUES (NULL, ?, ?, ?, ?)", row)
        site.db.executemany(
            "INSERT INTO portraits VALUES (?, ?, ?, ?, ?)",
            [
                (person_id, i, p.source, p.points.astype("<f4").tobytes(), p.jpeg)
                for i, p in new.items()
            ],
        )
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


def edit(site: Site, member: Member, name: str | None, drop: Sequence[str]) -> None:
    """Rename someone, and drop portraits by their ids."""
    if unknown := set(drop) - set(member.photos):
        raise MacegateError(
            f"{member.name} has no photo {min(unknown)!r}; see `macegate people show`."
        )
    if set(drop) == set(member.photos):
        raise MacegateError(f"{member.name} would have no photo left; enrol another first.")
    name = member.name if name is None else name
    try:
        with site.db:
            row = (clean_name(name), name_key(name), member.id)
            site.db.execute("UPDATE people SET name = ?, name_key = ? WHERE id = ?", row)
            rows = [(member.id, portrait) for portrait in drop]
            site.db.executemany("DELETE FROM portraits WHERE person = ? AND id = ?", rows)
    except sqlite3.IntegrityError:
        raise MacegateError(f"Someone is called {name!r} already; choose another name.") from None


def describe(site: Site, member: Member) -> list[dict[str, str]]:
    """The id of each portrait, and the name of the file that it came from."""
    query = "SELECT id, source FROM portraits WHERE person = ? ORDER BY rowid"
    return [{"id": row[0], "source": row[1]} for row in site.db.execute(query, (member.id,))]
