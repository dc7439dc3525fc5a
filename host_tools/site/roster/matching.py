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


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{2,}", name_key(name)))


def _check_renames(roster: Roster, found: dict[int, Member], members: Sequence[Member]) -> None:
    """A number that was given out again, or a column sorted alone, would hand over a face."""
    in_use = {key for member in members for key in member.name_keys}
    for entry in roster.entries:
        key, member = name_key(entry.name), found.get(entry.row)
        if member is None or key in member.name_keys:
            continue
        new, old = _words(entry.name), _words(member.name)
        if not new & old or (key in in_use and new - old):
            fault = (
                f"Staff number {member.details.staff_number} is {member.name}'s, whose photos "
                f"{entry.name} would get; correct it, or if they are one person, rename them "
                "with `macegate people edit --name`."
            )
            roster.faults.append((entry.row, fault))


def match(roster: Roster, members: Sequence[Member]) -> dict[int, Member]:
    """By row: first by staff number, then by name and card, then by a name that is in no doubt."""
    by_number = {m.details.staff_number.casefold(): m for m in members if m.details.staff_number}
    found = {
        entry.row: member
        for entry in roster.entries
        if (member := by_number.pop((entry.number or "").casefold(), None))
    }
    _check_renames(roster, found, members)
    taken = {member.id for member in found.values()}
    namesakes, waiting = defaultdict(list), defaultdict(list)
    for member in members:
        for key in member.name_keys:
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
    held, given = member.details.staff_number, entry.number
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
        unmarked = not (entry.number or entry.given.get("card"))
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
        if (member := matched.get(entry.row)) and name_key(entry.name) in member.name_keys
    }
    renamed = {member.id for row, member in matched.items() if row not in names}
    staying = [member for member in members if member.id not in renamed]
    taken = {name_key(member.name) for member in staying}
    arriving = [entry for entry in entries if entry.row not in names]
    uses = Counter(key for member in staying for key in member.name_keys)
    uses.update(name_key(entry.name) for entry in arriving)
    taken |= uses.keys()
    for entry in arriving:
        name = entry.name
        if uses[name_key(name)] > 1:
            marks = filter(None, chain([entry.number], count(1)))
            tried = (f"{name[: MAX_NAME - len(str(mark)) - 3].rstrip()} ({mark})" for mark in marks)
            name = next(each for each in tried if name_key(each) not in taken)
            taken.add(name_key(name))
        names[entry.row] = name
    return names
