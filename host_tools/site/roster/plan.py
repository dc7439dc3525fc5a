"""What a roster would change. Making the plan stores nothing."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from edge.errors import MacegateError
from host_tools.site import people
from host_tools.site.details import Details, clean_details
from host_tools.site.groups import MAX_GROUPS, UNRESTRICTED, all_groups
from host_tools.site.leavers import REMEDY, Leavers
from host_tools.site.names import name_key
from host_tools.site.people import Member
from host_tools.site.portraits import Portrait
from host_tools.site.roster.entries import CLEAR, Entry, Roster
from host_tools.site.roster.files import Shelf
from host_tools.site.roster.matching import display_names, lost_zeros, match
from host_tools.site.store import Site
from host_tools.words import count, some


@dataclass
class Change:
    row: int
    name: str
    details: Details
    before: Member | None
    files: list[Path]
    portraits: list[Portrait] = field(default_factory=list)
    """The new ones. ``read_photos`` fills this, and the next two."""
    digests: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    @property
    def differences(self) -> dict[str, tuple[object, object]]:
        """Each field's old and new value."""
        old = asdict(self.before.details if self.before else Details())
        old["name"] = self.before.name if self.before else self.name
        new = {"name": self.name} | asdict(self.details)
        return {key: (old[key], value) for key, value in new.items() if old[key] != value}

    @property
    def action(self) -> str:
        if self.before is None:
            return "add"
        return "change" if self.portraits or self.differences else "keep"


@dataclass
class Plan:
    changes: list[Change]
    new_groups: list[str]
    warnings: list[str]


class RosterError(MacegateError):
    """Its text is the first fault. ``faults`` has a line for each."""

    def __init__(self, roster: Roster) -> None:
        self.faults = [f"{roster.path}, row {row}: {text}" for row, text in sorted(roster.faults)]
        more = f" It is the first of {len(self.faults)} faults." if self.faults[1:] else ""
        super().__init__(f"{self.faults[0]}{more} Nothing was changed.")


def make_plan(site: Site, roster: Roster, let_in: Sequence[str] = ()) -> Plan:
    """``let_in`` names those who were removed, and are to be added again."""
    members, shelf = people.everyone(site), Shelf(roster.path.absolute().parent)
    held = {name_key(group.name): group.name for group in all_groups(site)}
    groups, matched = dict(held), _match_but_leavers(roster, members, Leavers(site, let_in))
    names, changes = display_names(roster.entries, matched, members), []
    for entry in roster.entries:
        try:
            before = matched.get(entry.row)
            details = _details(entry, before.details if before else Details(), groups)
            files = list(dict.fromkeys(f for cell in entry.photos for f in shelf.files(cell)))
            if len(files) > people.MAX_PORTRAITS:
                raise MacegateError(f"It names {len(files)} photos; five to ten will do.")
            changes.append(Change(entry.row, names[entry.row], details, before, files))
        except MacegateError as fault:
            roster.faults.append((entry.row, str(fault)))
    listed = {member.id for member in matched.values()}
    absent = [member for member in members if member.id not in listed]
    _check_numbers(changes, absent, roster)
    _check_files(changes, roster)
    if roster.faults:
        raise RosterError(roster)
    people.check_room(len(changes) + len(absent))
    if len(groups) > MAX_GROUPS:
        raise MacegateError(f"A site holds {MAX_GROUPS} groups; check the roster's Groups column.")
    new_groups = [name for key, name in groups.items() if key not in held]
    warnings = [*roster.warnings, *(_on_new_group(name, held) for name in new_groups)]
    return Plan(changes, new_groups, warnings + _warnings(roster, changes, absent, bool(groups)))


def _match_but_leavers(
    roster: Roster, members: Sequence[Member], leavers: Leavers
) -> dict[int, Member]:
    """Takes their rows out of ``roster``: by number first, so that no namesake gets one."""
    held = {(member.details.staff_number or "").casefold().lstrip("0") for member in members}
    entries = roster.entries
    roster.entries = [
        e
        for e in entries
        if (e.number or "").casefold().lstrip("0") in held or not leavers.numbered(e.name, e.number)
    ]
    matched = match(roster, members)
    roster.entries = [
        e for e in roster.entries if e.row in matched or not leavers.named(e.name, e.number)
    ]
    kept = {entry.row for entry in roster.entries}
    if gone := [f"{e.name} in row {e.row}" for e in entries if e.row not in kept]:
        roster.warnings.append(f"Removed earlier, and passed over: {some(gone, 20)}; {REMEDY}.")
    return matched


def _details(entry: Entry, held: Details, groups: dict[str, str]) -> Details:
    """A blank cell keeps what is held. ``groups`` learns each new group's first spelling."""
    given = dict(entry.given)
    for key in ("staff_number", "card"):
        if lost_zeros(getattr(held, key), given.get(key)):
            del given[key]
    if "groups" in given:
        if given["groups"] is None and held.groups:
            raise MacegateError(
                f"In no group, {entry.name} could use every door at any time; "
                f"if that is meant, write {UNRESTRICTED} under Groups."
            )
        given["groups"] = tuple(groups.setdefault(name_key(g), g) for g in given["groups"] or ())
    return clean_details(replace(held, **given))


def _check_numbers(changes: Sequence[Change], absent: Sequence[Member], roster: Roster) -> None:
    for key in ("staff_number", "card"):
        holders = {(getattr(m.details, key) or "").casefold(): m.name for m in absent}
        for change in changes:
            if number := getattr(change.details, key):
                if holder := holders.get(number.casefold()):
                    fault = f"{holder} has {key.replace('_', ' ')} {number} too; correct one."
                    roster.faults.append((change.row, fault))
                holders[number.casefold()] = f"{change.name}, in row {change.row},"


def _check_files(changes: Sequence[Change], roster: Roster) -> None:
    """The pattern 10*.jpg also fits 101.jpg."""
    owners: dict[Path, Change] = {}
    for change in changes:
        for path in change.files:
            if (owner := owners.setdefault(path.resolve(), change)) is not change:
                fault = f"{owner.name}, in row {owner.row}, has the photo {path} too; correct one."
                roster.faults.append((change.row, fault))
                break


def _on_new_group(name: str, held: dict[str, str]) -> str:
    near = get_close_matches(name_key(name), held, 1, 0.75)
    return (
        f"The group {name} is new{f' (is it {held[near[0]]}?)' if near else ''}, and opens no door "
        "until `macegate group edit` gives it some."
    )


def _warnings(
    roster: Roster, changes: Sequence[Change], absent: Sequence[Member], has_groups: bool
) -> list[str]:
    given = {entry.row: entry.given for entry in roster.entries}
    kinds = {
        "In no group, so free to use every door at any time": [
            c.name
            for c in changes
            if has_groups and not c.details.groups and (not c.before or c.before.details.groups)
        ],
        "No longer suspended, or with an earlier first or later last day": [
            c.name for c in changes if _is_back(c)
        ],
        "Known by name alone, with a new card; a namesake needs a staff number": [
            c.name
            for c in changes
            if c.before and not c.before.details.staff_number and c.before.details.card
            if "card" in c.differences and c.details.card
        ],
        "Renamed, keeping the photos held under that staff number": [
            c.name for c in changes if c.before and c.before.name != c.name
        ],
        "A number has lost its leading zeros, and stays as the site has it": [
            c.name
            for c in changes
            for key in ("staff_number", "card")
            if lost_zeros(getattr(c.details, key), given[c.row].get(key))
        ],
        f"A blank cell leaves what the site has ({CLEAR} clears it)": [
            c.name
            for c in changes
            if any(getattr(c.details, key, None) for key in roster.fields - given[c.row].keys())
        ],
        "Not in the roster, and left as they are": [member.name for member in absent],
    }
    return [
        f"{kind}: {count(len(names), 'person', 'people')} ({some(names)})."
        for kind, names in kinds.items()
        if names
    ]


def _is_back(change: Change) -> bool:
    old, new = change.before.details if change.before else Details(), change.details
    return (
        old.suspended > new.suspended
        or (old.first_day or "") > (new.first_day or "")
        or (old.last_day or "~") < (new.last_day or "~")
    )
