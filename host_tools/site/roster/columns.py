"""Find a roster's header, and tell what each column holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path

from edge.errors import MacegateError
from host_tools.site.sheets import Row, Sheet
from host_tools.words import some

MAX_TITLE_ROWS = 50
HEADINGS = {
    "name": "name, full name, display name, person, employee, employee name, staff name",
    "given": "first name, given name, forename",
    "family": "last name, family name, surname",
    "staff_number": "staff number, staff id, staff, employee number, employee id, id, "
    "personnel number, payroll number, emp id, emp number",
    "card": "card, card number, card id, access card, badge, badge number, badge id, fob, "
    "fob number",
    "groups": "groups, group, access groups, access group, access level",
    "first_day": "first day, start, start date, starts, valid from, from, first date",
    "last_day": "last day, end, end date, ends, valid until, valid to, until, to, expires, expiry, "
    "expiry date, leaving date, last date, leave date, date left, termination date",
    "suspended": "suspended, blocked, disabled",
    "consent": "consent, consent date, consent given, consented, date of consent",
    "photos": "photos, photo, pictures, picture, images, image, photo file, photo files, "
    "photo folder, photo path",
}
"""Of two columns for one field, that with the earlier heading is read."""
LIMITS = ("groups", "first_day", "last_day", "suspended")


def _key(heading: str) -> str:
    """Staff No., staff_number and STAFF # (HR) are one heading."""
    words = re.findall(r"[^\W_]+|#", re.sub(r"\([^()]*\)", "", heading[:200].casefold()))
    return "".join("number" if word in ("no", "nr", "num", "#") else word for word in words)


_FIELDS = {_key(h): field for field, headings in HEADINGS.items() for h in headings.split(",")}


@dataclass(frozen=True)
class Table:
    title: str | None
    header: list[str]
    columns: dict[str, int]
    """Where each field is."""
    rows: Iterator[Row]


def _fields(cells: Sequence[str]) -> set[str]:
    return {_FIELDS[key] for key in map(_key, cells) if key in _FIELDS}


def _table(sheet: Sheet) -> Table | None:
    """Its header is the early row that names most columns, one of them for names."""
    rows = (row for row in sheet.rows if any(row[1]))
    top = list(islice(rows, MAX_TITLE_ROWS))
    scores = [len(f) * bool(f & {"name", "family"}) for f in (_fields(cells) for _, cells in top)]
    if not any(scores):
        return None
    at = scores.index(max(scores))
    header = top[at][1]
    keys = list(map(_key, header))
    columns = {field: keys.index(key) for key, field in reversed(_FIELDS.items()) if key in keys}
    return Table(sheet.title, header, columns, chain(top[at + 1 :], rows))


def find_table(sheets: Sequence[Sheet], path: Path) -> tuple[Table, list[str]]:
    """The table of people, and a warning for whatever of the file it leaves unread."""
    tables = [table for table in map(_table, sheets) if table]
    if not tables:
        raise MacegateError(
            f"{path} has no header with a Name column; start it with a row such as "
            "Name, Staff number, Card, Groups, Photos."
        )
    if tables[0].title is None:
        table = max(tables, key=lambda table: (len(table.columns), len(table.header)))
    else:  # the first sheet that is more than a cover
        table = max(tables, key=lambda table: len(table.columns) > 1)
    warnings = []
    if others := [other.title for other in tables if other.title and other is not table]:
        warnings.append(f"Only the sheet {table.title} is read, not {some(others)}.")
    if unread := _unread(table, path):
        warnings.append(f"Columns that are not read: {some(unread, 20)}.")
    return table, warnings


def _unread(table: Table, path: Path) -> list[str]:
    missing = [key for key, f in _FIELDS.items() if f in LIMITS and f not in table.columns]
    missing = [key for key in missing if key != "starts"]  # Status is no misspelling of it
    unread = []
    for at, heading in enumerate(table.header):
        if not heading or at in table.columns.values():
            continue
        if field := _FIELDS.get(_key(heading)):
            read = table.header[table.columns[field]]
            if field in LIMITS or _key(read) == _key(heading):
                raise MacegateError(
                    f"{path}: the columns {read!r} and {heading!r} mean the same; "
                    "rename or delete one."
                )
        elif near := get_close_matches(_key(heading), missing, cutoff=0.82):
            meant = HEADINGS[_FIELDS[near[0]]].split(",")[0].capitalize()
            raise MacegateError(
                f"{path}: the column {heading!r} looks like {meant!r}, which limits access; "
                "call it that, or something quite different."
            )
        unread.append(repr(heading[:40]))
    return unread
