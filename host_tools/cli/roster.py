"""``enroll --roster``."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from host_tools.cli.output import emit, note, note_advice, progress, say, table
from host_tools.words import count

if TYPE_CHECKING:
    from host_tools.site.days import DateOrder
    from host_tools.site.roster.plan import Change, Plan

_SHOWN_FAULTS = 50


def import_roster(
    folder: Path,
    file: Path,
    order: "DateOrder | None",
    encoding: str | None,
    let_in: list[str],
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    from host_tools.site.roster.apply import apply_plan, read_photos
    from host_tools.site.roster.entries import read_roster
    from host_tools.site.roster.plan import RosterError, make_plan
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import review

    with open_site(folder, exclusive=True) as site:
        try:
            plan = make_plan(site, read_roster(file, order, encoding), let_in)
        except RosterError as error:
            for line in error.faults[1:_SHOWN_FAULTS]:
                note(line)
            raise
        kit = Kit(site.file)
        read_photos(site, plan, kit.finder, lambda rows: progress(rows, "Reading photos"))
        _preview(plan, as_json)
        changed = any(change.action != "keep" for change in plan.changes)
        if changed and not (dry_run or yes) and sys.stdin.isatty():
            typer.confirm("Apply these changes?", abort=True, err=True)
        ids = (
            [c.before.id if c.before else None for c in plan.changes]
            if dry_run
            else apply_plan(site, plan)
        )
        fresh = {i for i, change in zip(ids, plan.changes, strict=True) if i and change.portraits}
        advice = []
        if fresh and not dry_run:
            advice = review(site, kit, fresh, lambda people: progress(people, "Checking"))
    note_advice(advice)
    if as_json:
        emit(
            {
                "applied": not dry_run,
                "people": list(map(_record, plan.changes, ids)),
                "new_groups": plan.new_groups,
                "warnings": plan.warnings,
                "advice": [asdict(item) for item in advice],
            }
        )
    else:
        say("Nothing was changed." if dry_run or not changed else "Done.")
    if changed:
        grant = "macegate group edit NAME --door ID, then " * bool(plan.new_groups)
        note(f"Next: {'the same, without --dry-run' if dry_run else grant + 'macegate push'}")


def _record(change: "Change", person_id: str | None) -> dict[str, object]:
    return {
        "row": change.row,
        "name": change.name,
        "id": person_id,
        "action": change.action,
        "changes": {
            key: {"from": old, "to": new} for key, (old, new) in change.differences.items()
        },
        "added": len(change.portraits),
        "refused": change.refused,
    }


def _in_words(change: "Change") -> str:
    from host_tools.site.details import Details, shown

    new = {"Name": change.name} | shown(change.details)
    if before := change.before:
        old = {"Name": before.name} | shown(before.details)
        parts = [
            f"{key.lower()} {old[key] or 'none'} -> {new[key] or 'none'}"
            for key in new
            if new[key] != old[key]
        ]
    else:
        parts = [
            f"{key.lower()} {new[key]}" for key, no in shown(Details()).items() if new[key] != no
        ]
    photos = [count(len(change.portraits), "new photo")] if change.portraits else []
    return ", ".join(parts + photos)


def _preview(plan: "Plan", as_json: bool) -> None:
    rows = [(c.row, c.action, c.name, _in_words(c)) for c in plan.changes if c.action != "keep"]
    if rows:
        table(("Row", "Action", "Name", "Details"), rows, stderr=as_json)
    for line in [f"{c.name}: {line}" for c in plan.changes for line in c.refused] + plan.warnings:
        note(line)
    actions = Counter(change.action for change in plan.changes)
    (note if as_json else say)(
        f"{count(actions['add'], 'person', 'people')} to add, {actions['change']} to change, "
        f"{actions['keep']} unchanged."
    )
