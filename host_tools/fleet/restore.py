"""Bring a site back from a backup, without letting anyone back in unasked."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from edge.errors import MacegateError
from host_tools.fleet.connection import connect
from host_tools.fleet.doors import all_doors
from host_tools.fleet.ledger import Ledger, read_ledger
from host_tools.site import bundles
from host_tools.site.people import Member, everyone
from host_tools.site.store import STORE, Site, create_store, open_site
from host_tools.training.kit import Kit
from host_tools.training.release import erase

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Returning:
    people: list[Member]
    """Those in the backup who were removed since."""
    known: bool
    """If nothing tells who was removed, ``people`` is everyone."""


def restore(backup: Path, folder: Path, leave_out: Callable[[Returning], list[Member]]) -> int:
    """Gives the number of people restored. The work is done on a copy, and moved in last."""
    if (folder / STORE).exists():
        raise MacegateError(
            f"{folder} is a site already; move it aside, or name another folder with --site."
        )
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        shutil.copyfile(backup, Path(scratch) / STORE)
        _check(Path(scratch), backup)
        with open_site(Path(scratch)) as site:
            ledger = _ask_broker(site)
            refused = leave_out(_returning(site, ledger))
            _catch_up(site, ledger)
            kit = Kit(site.file)
            for member in refused:
                erase(site, kit, member)
            create_store(folder, site.db.serialize())
            return len(everyone(site))


def _check(folder: Path, backup: Path) -> None:
    with suppress(MacegateError), open_site(folder) as site:
        if site.db.execute("PRAGMA quick_check").fetchone() == ("ok",) and site.file("settings"):
            return
    raise MacegateError(
        f"{backup} is damaged, not a backup, or from a later release; try another, or upgrade."
    )


def _ask_broker(site: Site) -> Ledger | None:
    """This also notes the doors' versions. A ledger that is behind a door says nothing."""
    if not all_doors(site):
        return None
    try:
        with connect(site) as fleet:
            ledger = read_ledger(fleet)
    except MacegateError as error:
        log.warning("%s", error)
        return None
    ahead = max(door.confirmed or 0 for door in all_doors(site))
    return ledger if ledger and ledger.version >= ahead else None


def _returning(site: Site, ledger: Ledger | None) -> Returning:
    if not all_doors(site):
        return Returning([], known=True)
    if (
        ledger is None
        or ledger.suspended is None
        or ledger.removals - len(ledger.latest) > Ledger.of(site, 0).removals
    ):
        return Returning(everyone(site), known=False)
    removed = set(ledger.latest)
    return Returning([member for member in everyone(site) if member.id in removed], known=True)


def _catch_up(site: Site, ledger: Ledger | None) -> None:
    """Number the bundle above any that a door may hold, and carry over who is kept out."""
    barred = set(ledger.suspended or ()) if ledger else set()
    if since := [m.name for m in everyone(site) if m.id in barred and not m.details.suspended]:
        log.warning("Suspended since this backup: %s. They stay suspended.", ", ".join(since))
    with site.db:
        # A door that is offline may have moved on, and would then lack pieces of a small change.
        site.db.execute("UPDATE doors SET confirmed_id = NULL")
        site.db.executemany("UPDATE people SET suspended = 1 WHERE id = ?", zip(barred))
        if ledger:
            site.db.executemany("INSERT OR IGNORE INTO removed VALUES (?)", zip(ledger.latest))
            site.db.execute("DELETE FROM removed WHERE id IN (SELECT id FROM people)")
    if newest := bundles.newest(site):
        version = max(bundles.next_version(site), ledger.version + 1 if ledger else 0)
        bundle = bundles.load(site)
        people = tuple(  # in the bundle too, as a removal pushes it without training
            p.model_copy(update={"suspended": True}) if p.id in barred else p for p in bundle.people
        )
        with site.db:
            bundles.save(site, replace(bundle, version=version, people=people), newest[1])
