"""``backup`` and ``restore``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli.output import JsonFlag, emit, note, say
from host_tools.words import count

if TYPE_CHECKING:
    from host_tools.fleet.restore import Returning
    from host_tools.site.people import Member

_File = Annotated[Path, typer.Argument(metavar="FILE")]


def backup(context: typer.Context, file: _File, as_json: JsonFlag = False) -> None:
    """Copy the whole site, keys included, into one new file. Example: macegate backup site.bak"""
    from edge.files import write_private
    from host_tools.site.store import open_site

    if file.exists():
        raise MacegateError(f"{file} exists; give the backup a new name.")
    with open_site(context.obj, exclusive=True) as site:
        write_private(file, site.db.serialize())
    if as_json:
        emit({"backup": str(file.absolute())})
    else:
        say(f"Wrote {file}. It holds faces and the site's keys: guard it like a master key.")


def restore(
    context: typer.Context,
    file: _File,
    let_in: Annotated[
        bool | None,
        typer.Option("--let-back-in/--leave-out", help="The answer for people removed since."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make the site again from a backup, in a new folder. Example: macegate restore site.bak"""
    from host_tools.fleet import restore as restoring

    people = restoring.restore(file, context.obj, lambda returning: _leave_out(returning, let_in))
    if as_json:
        emit({"site": str(context.obj.absolute()), "people": people})
    else:
        say(f"Restored {count(people, 'person', 'people')} into {context.obj}.")
    note("Groups, cards, last days and doors are as they were at the backup.")
    note("Next: macegate people list, to check them; then macegate push")


def _leave_out(returning: "Returning", let_in: bool | None) -> list["Member"]:
    people = returning.people
    if let_in or not people:
        return []
    if not returning.known:
        raise MacegateError(
            "The broker cannot say who was removed since this backup; restore with --let-back-in, "
            "then check `macegate people list` and remove any leavers before you push."
        )
    if let_in is False:
        return people
    if not sys.stdin.isatty():
        raise MacegateError(
            f"Removed since this backup: {', '.join(member.name for member in people)}; "
            "restore with --leave-out or --let-back-in."
        )
    return [m for m in people if not typer.confirm(f"Let {m.name} back in?", err=True)]
