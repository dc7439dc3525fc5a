"""Which of the site's people each row means, and the name that each will go by."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

from host_tools.site.names import MAX_NAME, name_key
from host_tools.site.people import Member
from host_tools.site.roster.entries import Entry, Roster


def lost_zeros(held: str | None, given: str | None) -> bool:
    """Whether ``given`` is ``held`` as a spreadsheet saves it, with the leading zeros gone."""
    return bool(held and given and held != given and held == given.zfill(len(held)))


def _same(held: str | None, given: str | None) -> bool:
    return bool(held and given and held.casefold() == given.casefold()) or lost_zeros(held, given)


def _keys(member: Member) -> set[str]:
    """Ann Lee (1042) answers to that, and to Ann Lee."""
    mark = re.escape((member.details.staff_number or "0").casefold())
    key = name_key(member.name)
    return {key, re.sub(rf" \((\d+|{mark})\)$", "", key)}


def match(roster: Roster, members: Sequence[Member]) -> dict[int, Member]:
    """By row: first by staff number, then by name and card, then by a name that is in no doubt."""
    by_number = {m.details.staff_number.casefold(): m for m in members if m.details.staff_number}
    found = {
        entry.row: member
        for entry in roster.entries
        if (member := by_number.pop((entry.given.get("staff_number") or "").casefold(), None))
    }
    taken = {member.id for member in found.values()}
    namesakes, waiting = defaultdict(list), defaultdict(list)
    for member in members:
        for key in _keys(member):
            namesakes[key].append(member)
    for entry in roster.entries:
        if entry.row not in found:
            waiting[name_key(entry.name)].append(entry)
    for key in sorted(waiting, key=len, reverse=True):  # Ann Lee (2) chooses before Ann Lee
        free = [member for member in namesakes[key] if member.id not in taken]
        chosen = _among_namesakes(waiting[key], free, roster)
        taken.update(member.id for member in chosen.values())
        found |= chosen
    return found


def _could_be(entry: Entry, member: Member) -> bool:
    held, given = member.details.staff_number, entry.given.get("staff_number")
    return not (held and given) or _same(held, given)


def _among_namesakes(entries: list[Entry], free: list[Member], roster: Roster) -> dict[int, Member]:
    found = {}
    for entry in entries:
        for member in free:
            if _could_be(entry, member) and any(
                _same(getattr(member.details, key), entry.given.get(key))
                for key in ("staff_number", "card")
            ):
                found[entry.row] = member
                free.remove(member)
                break
    rest = [entry for entry in entries if entry.row not in found]
    for entry in rest:
        fits = [member for member in free if _could_be(entry, member)]
        unmarked = not (entry.given.get("staff_number") or entry.given.get("card"))
        if len(fits) == 1 == len(rest):
            found[entry.row] = fits[0]
        elif fits or (unmarked and len(rest) > 1):
            fault = (
                f"More than one person is called {entry.name}; give each their own staff "
                "number, here and, if they are enrolled, with `macegate people edit`."
            )
            roster.faults.append((entry.row, fault))
    return found


def display_names(
    entries: Sequence[Entry], matched: dict[int, Member], members: Sequence[Member]
) -> dict[int, str]:
    """By row. Whoever shares a name gets their staff number after it, or else a count."""
    names = {
        entry.row: member.name
        for entry in entries
        if (member := matched.get(entry.row)) and name_key(entry.name) in _keys(member)
    }
    renamed = {member.id for row, member in matched.items() if row not in names}
    staying = [member for member in members if member.id not in renamed]
    taken = {name_key(member.name) for member in staying}
    arriving = [entry for entry in entries if entry.row not in names]
    uses = Counter(chain((name_key(entry.name) for entry in arriving), *map(_keys, staying)))
    taken |= uses.keys()
    for entry in arriving:
        name = entry.name
        if uses[name_key(name)] > 1:
            marks = filter(None, chain([entry.given.get("staff_number")], count(1)))
            tried = (f"{name[: MAX_NAME - len(str(mark)) - 3].rstrip()} ({mark})" for mark in marks)
            name = next(each for each in tried if name_key(each) not in taken)
            taken.add(name_key(name))
        names[entry.row] = name
    return names
