"""Know a removed person again in a stale roster or folder, with nothing readable kept of them."""

import hashlib
from collections.abc import Iterable

from host_tools.site.names import name_key
from host_tools.site.people import Member
from host_tools.site.store import Site

REMEDY = "take them off your list, or give --let-back-in NAME"


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _of_number(staff_number: str | None) -> str:
    """Without the zeros that a spreadsheet may drop. Empty for no number."""
    return _hashed(staff_number.casefold().lstrip("0")) if staff_number else ""


def delete_person(site: Site, member: Member) -> None:
    """Part of the caller's transaction."""
    site.db.execute("DELETE FROM people WHERE id = ?", (member.id,))
    site.db.execute("INSERT OR IGNORE INTO removed VALUES (?)", (member.id,))
    rows = [(_hashed(key), _of_number(member.details.staff_number)) for key in member.name_keys]
    site.db.executemany("INSERT OR IGNORE INTO leavers VALUES (?, ?)", rows)


class Leavers:
    """Those who were removed, less those whom the operator names to ``let_in``."""

    def __init__(self, site: Site, let_in: Iterable[str] = ()) -> None:
        self._pairs = set(site.db.execute("SELECT name, staff_number FROM leavers"))
        self._names = {name for name, _ in self._pairs}
        self._numbers = {number for _, number in self._pairs if number}
        self._let_in = set(map(name_key, let_in))

    def numbered(self, name: str, staff_number: str | None) -> bool:
        return name_key(name) not in self._let_in and _of_number(staff_number) in self._numbers

    def named(self, name: str, staff_number: str | None = None) -> bool:
        """A namesake is someone else only if both have a staff number."""
        if (key := name_key(name)) in self._let_in:
            return False
        return (_hashed(key), "") in self._pairs if staff_number else _hashed(key) in self._names
