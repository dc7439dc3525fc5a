"""Groups: which doors their members may use, and when."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from edge.access.hours import format_hours, parse_hours
from edge.errors import MacegateError
from host_tools.site.names import clean_name, name_key
from host_tools.site.store import Site
from host_tools.words import count

MAX_GROUPS = 500
SEPARATORS = r"[,;|\n]"
"""Between the groups in one cell of a roster."""
UNRESTRICTED = "unrestricted"
"""What a roster says of someone in no group."""


@dataclass(frozen=True)
class Group:
    name: str
    doors: tuple[str, ...] | None
    """None is every door, those added later too. Empty is no door."""
    hours: str = "always"
    members: int = 0


def all_groups(site: Site) -> list[Group]:
    query = """
        SELECT name, every_door, hours,
            (SELECT json_group_array(door) FROM group_doors WHERE grp = name_key),
            (SELECT count(*) FROM memberships WHERE grp = name_key)
        FROM groups ORDER BY name_key"""
    return [
        Group(name, None if every else tuple(sorted(json.loads(doors))), hours, members)
        for name, every, hours, doors, members in site.db.execute(query)
    ]


def find_group(site: Site, name: str) -> Group:
    for group in all_groups(site):
        if name_key(group.name) == name_key(name):
            return group
    raise MacegateError(f"There is no group {name!r}; see `macegate group list`.")


def group_name(name: str) -> str:
    """A name that a roster's cell can hold."""
    name = clean_name(name)
    if re.search(SEPARATORS, name) or name.casefold() in (UNRESTRICTED, "-"):
        raise MacegateError(
            f"A group cannot be called {name!r}; leave out , ; and |, and avoid {UNRESTRICTED!r}."
        )
    return name


def _free_name(site: Site, name: str) -> str:
    if site.db.execute("SELECT 1 FROM groups WHERE name_key = ?", (name_key(name),)).fetchone():
        raise MacegateError(f"A group is called {name!r} already; edit it, or choose another name.")
    return group_name(name)


def insert_group(site: Site, name: str) -> None:
    """Part of the caller's transaction. The group opens no door yet."""
    if site.db.execute("SELECT count(*) FROM groups").fetchone()[0] >= MAX_GROUPS:
        raise MacegateError(f"A site holds {MAX_GROUPS} groups; remove some.")
    row = (name_key(name), _free_name(site, name))
    site.db.execute("INSERT INTO groups VALUES (?, ?, 0, 'always')", row)


def _grant(site: Site, name: str, doors: Sequence[str] | None, hours: str) -> None:
    key, known = name_key(name), {d.lower(): d for (d,) in site.db.execute("SELECT id FROM doors")}
    if unknown := [door for door in doors or () if door.lower() not in known]:
        raise MacegateError(f"There is no door {unknown[0]!r}; see `macegate door list`.")
    row = (doors is None, format_hours(parse_hours(hours)), key)
    site.db.execute("UPDATE groups SET every_door = ?, hours = ? WHERE name_key = ?", row)
    site.db.execute("DELETE FROM group_doors WHERE grp = ?", (key,))
    rows = {(key, known[door.lower()]) for door in doors or ()}
    site.db.executemany("INSERT INTO group_doors VALUES (?, ?)", rows)


def add_group(site: Site, name: str, doors: Sequence[str] | None, hours: str) -> Group:
    """``doors`` None is every door. Blank ``hours`` are refused: say "always"."""
    with site.db:
        insert_group(site, name)
        _grant(site, name, doors, hours)
    return find_group(site, name)


def edit_group(
    site: Site, group: Group, name: str, doors: Sequence[str] | None, hours: str
) -> Group:
    """Replace its name, doors and hours. Its members stay."""
    with site.db:
        same = name_key(name) == name_key(group.name)
        name = group_name(name) if same else _free_name(site, name)
        row = (name, name_key(name), name_key(group.name))
        site.db.execute("UPDATE groups SET name = ?, name_key = ? WHERE name_key = ?", row)
        _grant(site, name, doors, hours)
    return find_group(site, name)


def remove_group(site: Site, group: Group) -> None:
    """Refused while it is anyone's only group, as they would then get in everywhere."""
    key = name_key(group.name)
    query = """
        SELECT count(*) FROM (SELECT 1 FROM memberships
            GROUP BY person HAVING count(*) = 1 AND min(grp) = ?)"""
    with site.db:
        if alone := site.db.execute(query, (key,)).fetchone()[0]:
            raise MacegateError(
                f"{group.name} is the only group of {count(alone, 'person', 'people')}, who "
                "could then use every door at any time; give them another group first."
            )
        site.db.execute("DELETE FROM memberships WHERE grp = ?", (key,))
        site.db.execute("DELETE FROM groups WHERE name_key = ?", (key,))
