"""Read a plan's photos, and then store all of it in one transaction."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from host_tools.site import people
from host_tools.site.details import store_details
from host_tools.site.enrolment import gather
from host_tools.site.groups import insert_group
from host_tools.site.roster.plan import Change, Plan
from host_tools.site.store import Site
from host_tools.words import count, some

MAX_NEW_FILES = 20_000
"""Their portraits wait in memory."""

Progress = Callable[[Sequence[Change]], Iterable[Change]]


def _digest(path: Path) -> str:
    """Of an unreadable file it is empty; reading it as a photo will say why."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return ""


def read_photos(site: Site, plan: Plan, finder: FaceFinder, progress: Progress) -> None:
    """A file that a roster brought before is passed over, so a dropped photo stays dropped."""
    seen = set(site.db.execute("SELECT person, digest FROM roster_files"))
    new = {
        change.row: [
            (path, digest)
            for path in change.files
            if (change.before and change.before.id, digest := _digest(path)) not in seen
        ]
        for change in progress(plan.changes)
    }
    if sum(map(len, new.values())) > MAX_NEW_FILES:
        raise MacegateError(f"One import takes {MAX_NEW_FILES} new photos; split the roster.")
    for change in progress([change for change in plan.changes if new[change.row]]):
        for path, digest in new[change.row]:
            portraits, refused = gather([path], finder)
            change.portraits += portraits
            change.refused += refused
            change.digests += [digest] if portraits else []
        held = change.before.photos if change.before else ()
        change.portraits = people.new_portraits(change.name, held, change.portraits)
    if bare := [
        c.name for c in plan.changes if not (c.portraits or (c.before and c.before.photos))
    ]:
        plan.warnings.append(
            f"No usable photo, so no door will know them until they have one: "
            f"{count(len(bare), 'person', 'people')} ({some(bare)})."
        )


def apply_plan(site: Site, plan: Plan) -> list[str]:
    """Gives each row's person, by id."""
    with site.db:
        for name in plan.new_groups:
            insert_group(site, name)
        # Let go first, so that two people can swap cards or names. No name holds a newline.
        site.db.executemany(
            "UPDATE people SET name_key = id || char(10), staff_number = NULL, card = NULL "
            "WHERE id = ?",
            [(c.before.id,) for c in plan.changes if c.before and c.differences],
        )
        return [_store(site, change) for change in plan.changes]


def _store(site: Site, change: Change) -> str:
    person_id = change.before.id if change.before else people.insert_person(site, change.name)
    if change.differences:
        people.rename(site, person_id, change.name)
        store_details(site, person_id, change.details)
    people.insert_portraits(site, person_id, change.portraits)
    rows = [(person_id, digest) for digest in change.digests]
    site.db.executemany("INSERT OR IGNORE INTO roster_files VALUES (?, ?)", rows)
    return person_id
