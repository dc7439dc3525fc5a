"""``people``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli import options
from host_tools.cli.doors import explain_unconfirmed
from host_tools.cli.output import JsonFlag, emit, note, say, table

app = typer.Typer(no_args_is_help=True, help="List, show, edit, export and remove people.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="A name, or an id.")]


@app.command("list")
def list_people(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Everyone who is enrolled. Example: macegate people list"""
    from host_tools.site.people import everyone
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        members = sorted(everyone(site), key=lambda member: member.name.casefold())
    if as_json:
        emit([asdict(member) | {"photos": len(member.photos)} for member in members])
    else:
        rows = [(member.name, len(member.photos), member.enrolled, member.id) for member in members]
        table(("Name", "Photos", "Enrolled", "Id"), rows)


@app.command()
def show(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """One person, and their photos. Example: macegate people show Zoë"""
    from host_tools.site.album import album
    from host_tools.site.people import find
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        member = find(site, name)
        photos = [asdict(photo) for photo in album(site, member)]
    if as_json:
        emit(asdict(member) | {"photos": photos})
    else:
        title = f"{member.name} (id {member.id}), enrolled {member.enrolled}"
        table(("Photo", "From"), [tuple(photo.values()) for photo in photos], title)


@app.command()
def edit(
    context: typer.Context,
    name: _Name,
    new_name: Annotated[str | None, typer.Option("--name", help="The new name.")] = None,
    drop_photo: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A photo, as `people show` lists it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Rename someone, or drop a bad photo. Example: macegate people edit Zoë --name "Zoë Adams\""""
    from host_tools.site import people
    from host_tools.site.store import open_site

    if new_name is None and not drop_photo:
        raise MacegateError("Nothing to change; give --name or --drop-photo.")
    with open_site(context.obj, exclusive=True) as site:
        member = people.find(site, name)
        people.edit(site, member, new_name, drop_photo or [])
    show(context, member.id, as_json)
    note("Next: macegate push")


@app.command()
def export(
    context: typer.Context,
    name: _Name,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    as_json: JsonFlag = False,
) -> None:
    """All that the site holds about someone. Example: macegate people export Zoë --out zoe"""
    from host_tools.site.export import export_person
    from host_tools.site.people import find
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        files = export_person(site, find(site, name), out)
    if as_json:
        emit({"files": [str(file.absolute()) for file in files]})
    else:
        say(f"Wrote {len(files)} files to {out}.")


@app.command()
def remove(
    context: typer.Context,
    name: _Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    timeout: options.Timeout = 10,
    as_json: JsonFlag = False,
) -> None:
    """Erase someone here, and revoke them at the doors. Example: macegate people remove Zoë"""
    import sys

    from host_tools.fleet.connection import connect
    from host_tools.fleet.doors import all_doors
    from host_tools.fleet.push import push
    from host_tools.site import bundles
    from host_tools.site.people import find
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import erase

    with open_site(context.obj, exclusive=True) as site:
        member, outcome = find(site, name), None
        if sys.stdin.isatty() and not yes:
            typer.confirm(f"Erase {member.name} and their photos?", abort=True, err=True)
        erase(site, Kit(site.file), member)
        if all_doors(site) and bundles.newest(site):
            try:
                with connect(site) as fleet:
                    outcome = push(fleet, timeout)
            except MacegateError as error:
                raise MacegateError(
                    f"{member.name} is erased here, but no door knows until `macegate push` "
                    f"succeeds. {error}"
                ) from error
    if as_json:
        emit({"removed": member.name} | (asdict(outcome) if outcome else {}))
    else:
        doors = (
            f" Revoked at {', '.join(outcome.confirmed)}." if outcome and outcome.confirmed else ""
        )
        say(f"Erased {member.name}.{doors}")
    if outcome and outcome.unconfirmed:
        note(explain_unconfirmed(outcome))
