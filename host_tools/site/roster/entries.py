"""From a roster's rows to what each says of one person. Nothing here knows the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from edge.access.person import folded
from edge.errors import MacegateError
from host_tools.site.days import DateOrder, order_shown_by, parse_day
from host_tools.site.groups import SEPARATORS, UNRESTRICTED, group_name
from host_tools.site.names import clean_name, name_key
from host_tools.site.people import MAX_PEOPLE
from host_tools.site.roster.columns import Table, find_table
from host_tools.site.sheets import read_sheets
from host_tools.words import some

CLEAR = "-"
_DAYS = ("first_day", "last_day", "consent")
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_TRUTH = dict.fromkeys(("yes", "y", "true", "1", "x", "suspended"), True) | dict.fromkeys(
    ("no", "n", "false", "0", CLEAR), False
)
_BROKEN = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|##+)")


@dataclass(frozen=True)
class Entry:
    row: int
    name: str
    given: dict[str, Any]
    """The fields of ``Details`` whose cells are not blank. None clears one."""
    photos: tuple[str, ...] = ()
    """Its cells of photos, as written."""

    @property
    def number(self) -> str | None:
        """The staff number."""
        return self.given.get("staff_number")


@dataclass
class Roster:
    path: Path
    fields: set[str]
    """Those that it has a column for."""
    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)
    """Each with its row."""


def read_roster(path: Path, order: DateOrder | None = None, encoding: str | None = None) -> Roster:
    table, warnings = find_table(read_sheets(path, encoding), path)
    rows = list(islice(table.rows, 2 * MAX_PEOPLE + 1))
    if not 0 < len(rows) <= 2 * MAX_PEOPLE:
        raise MacegateError(f"{path} must list 1 to {MAX_PEOPLE} people under its header.")
    roster = Roster(path, set(table.columns), warnings=warnings)
    filled = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
    if bare := [str(at + 1) for at in sorted(filled) if not any(table.header[at : at + 1])]:
        warnings.append(f"Columns with no heading are not read: number {some(bare)}.")
    order = order or _order_of(table, [cells for _, cells in rows], roster)
    for number, cells in rows:
        try:
            if cells[: len(table.header)] != table.header:  # long lists repeat it on each page
                roster.entries.append(_entry(number, _named(table, cells), order))
        except MacegateError as fault:
            roster.faults.append((number, str(fault)))
    roster.entries = _merged(roster.entries)
    return roster


def _order_of(table: Table, rows: Sequence[list[str]], roster: Roster) -> DateOrder | None:
    """One date that can be read only one way settles the rest, unless another contradicts it."""
    columns = [table.columns[name] for name in _DAYS if name in table.columns]
    texts = sorted({cells[at] for cells in rows for at in columns if at < len(cells)})
    shown = {order: text for text in texts if (order := order_shown_by(text))}
    if len(shown) != 1:
        return None
    ((order, text),) = shown.items()
    first = "day" if order is DateOrder.DMY else "month"
    roster.warnings.append(f"Dates are read with the {first} first, as {text} must be.")
    return order


def _named(table: Table, cells: list[str]) -> dict[str, str]:
    """The cells that are not blank, by field."""
    if table.title is None and any(cells[len(table.header) :]):
        raise MacegateError(
            "It has more cells than the header; put quotes round a cell that holds the separator."
        )
    named = {name: cells[at] for name, at in table.columns.items() if "".join(cells[at : at + 1])}
    for text in filter(_BROKEN.fullmatch, named.values()):
        raise MacegateError(f"A cell shows the error {text}; mend it in the spreadsheet.")
    return named


def _entry(row: int, cells: dict[str, str], order: DateOrder | None) -> Entry:
    first, name, last = (cells.pop(part, "") for part in ("given", "name", "family"))
    # Beside a surname, Name may be the first name or the whole.
    whole = (name and first and last) or f" {folded(first or last)} " in f" {folded(name)} "
    name = name if whole else f"{first} {name} {last}"
    if not any(map(str.isalnum, name)):
        raise MacegateError("It has no name; give one, or empty the row.")
    photos = cells.pop("photos", CLEAR)
    given = {key: _value(key, text, order) for key, text in cells.items()}
    return Entry(row, clean_name(name), given, () if photos == CLEAR else (photos,))


def _value(key: str, text: str, order: DateOrder | None) -> object:
    if key == "suspended":
        if text.casefold() not in _TRUTH:
            raise MacegateError(f"Suspended is {text[:40]!r}; write yes or no.")
        return _TRUTH[text.casefold()]
    if text == CLEAR:
        return None
    if key == "groups":
        return _groups(text)
    if key in _DAYS and re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):  # a date without its format
        return (_EXCEL_DAY_ZERO + timedelta(int(text[:5]))).isoformat()
    if key in _DAYS:
        return parse_day(text, order, ", or give --dates dmy or --dates mdy")
    return _number(text)


def _groups(text: str) -> tuple[str, ...] | None:
    if text.casefold() == UNRESTRICTED:
        return ()
    names = [group_name(part) for part in re.split(SEPARATORS, text) if part.strip()]
    return tuple(names) or None


def _number(text: str) -> str:
    """'007 and ="007" are how people make a spreadsheet keep the zeros."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
        raise MacegateError(
            f"The spreadsheet has rounded a number to {text}; format the column as text, "
            "and type it again."
        )
    kept = re.fullmatch(r"""'(.+)|="(.+)"|(\d+)\.0""", text)
    return " ".join(("".join(kept.groups("")) if kept else text).split())


def _merged(entries: Sequence[Entry]) -> list[Entry]:
    """Rows that say the same of one name are one person, perhaps with a row for each photo.

    Without a staff number or card to show that, only the very same row is.
    """
    merged: dict[object, Entry] = {}
    for entry in entries:
        known = entry.number or entry.given.get("card")
        key = (name_key(entry.name), *entry.given.items(), None if known else entry.photos)
        first = merged.get(key, entry)
        photos = tuple(dict.fromkeys(first.photos + entry.photos))
        merged[key] = Entry(first.row, first.name, first.given, photos)
    return list(merged.values())
