"""``people``."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from edge.errors import MacegateError
from host_tools.cli import completion, options
from host_tools.cli.doors import explain_unconfirmed
from host_tools.cli.output import JsonFlag, emit, note, say, table
from host_tools.words import count

app = typer.Typer(no_args_is_help=True, help="List, show, edit, export and remove people.")
_NAME = typer.Argument(
    metavar="NAME", help="A name, staff number or id.", autocompletion=completion.people
)
_Name = Annotated[str, _NAME]
_Number = Annotated[str | None, typer.Option(metavar="TEXT", help="Zeros count; - clears it.")]
_Day = Annotated[str | None, typer.Option(metavar="DAY", help="As 2027-03-25; - clears it.")]
_Groups = Annotated[
    list[str] | None,
    typer.Option(metavar="GROUP", help="May be repeated.", autocompletion=completion.groups),
]


@app.command("list")
def list_people(
    context: typer.Context,
    group: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only its members.", autocompletion=completion.groups),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Everyone who is enrolled. Example: macegate people list"""
    from host_tools.site.details import Details, shown
    from host_tools.site.groups import find_group
    from host_tools.site.people import everyone
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        members = sorted(everyone(site), key=lambda member: member.name.casefold())
        if group is not None:
            group = find_group(site, group).name
            members = [member for member in members if group in member.details.groups]
    if as_json:
        emit([member.record() for member in members])
        return
    cells = [shown(member.details) for member in members]
    used = [key for key, none in shown(Details()).items() if any(c[key] != none for c in cells)]
    rows = [
        (member.name, len(member.photos), *(cell[key] for key in used), member.enrolled)
        for member, cell in zip(members, cells, strict=True)
    ]
    table(("Name", "Photos", *used, "Enrolled"), rows)


@app.command()
def show(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """One person's details, and how good each photo is. Example: macegate people show Zoë"""
    from host_tools.site.album import album
    from host_tools.site.details import shown
    from host_tools.site.people import find
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        member = find(site, name)
        photos = album(site, member)
    if as_json:
        emit(member.record() | {"photos": [asdict(photo) for photo in photos]})
        return
    say(f"{member.name} (id {member.id}), enrolled {member.enrolled}")
    for heading, value in shown(member.details).items():
        say(f"  {heading + ':':14}{value or 'none'}")
    rows = [(photo.id, photo.source, photo.quality, photo.remark) for photo in photos]
    table(("Photo", "From", "Quality", "Why"), rows)


@app.command()
def edit(
    context: typer.Context,
    name: _Name,
    new_name: Annotated[str | None, typer.Option("--name", help="The new name.")] = None,
    staff_number: _Number = None,
    card: _Number = None,
    join: _Groups = None,
    leave: _Groups = None,
    unrestricted: Annotated[
        bool, typer.Option("--unrestricted", help="Leave all groups: every door, at any time.")
    ] = False,
    first_day: _Day = None,
    last_day: _Day = None,
    suspend: Annotated[
        bool | None, typer.Option("--suspend/--reinstate", help="Keep them out for now, or not.")
    ] = None,
    consent: _Day = None,
    drop_photo: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A photo, as `people show` lists it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Change someone's details, or drop a photo. Example: macegate people edit Zoë --join Staff"""
    from host_tools.site import people
    from host_tools.site.details import regrouped
    from host_tools.site.store import open_site

    texts = {"staff_number": staff_number, "card": card, "consent": consent}
    texts |= {"first_day": first_day, "last_day": last_day}
    if any(text is not None and not text.strip() for text in texts.values()):
        raise MacegateError("An option is empty; give its value, or - to clear it.")
    given: dict[str, Any] = {key: None if t == "-" else t for key, t in texts.items() if t}
    given |= {} if suspend is None else {"suspended": suspend}
    if new_name is None and not (given or join or leave or unrestricted or drop_photo):
        raise MacegateError("Nothing to change; see `macegate people edit --help`.")
    if unrestricted and join:
        raise MacegateError("Someone who is unrestricted is in no group; leave out --join.")
    with open_site(context.obj, exclusive=True) as site:
        member = people.find(site, name)
        left = member.details.groups if unrestricted else leave or ()
        details = regrouped(replace(member.details, **given), join or (), left)
        people.edit(site, member, new_name, drop_photo or (), details, unrestricted=unrestricted)
    show(context, member.id, as_json)
    note("Next: macegate push; until then the doors go by the old details")


@app.command()
def export(
    context: typer.Context,
    name: Annotated[str | None, _NAME] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new or empty folder.")] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Instead, everyone's details: xlsx or CSV.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """All that is held about someone, or a roster. Example: macegate people export Zoë --out zoe"""
    from host_tools.site.export import export_person
    from host_tools.site.people import find
    from host_tools.site.roster.export import export_roster
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        if name is not None and out and not roster:
            files = export_person(site, find(site, name), out)
            done = f"Wrote {count(len(files), 'file')} to {out}."
        elif roster and name is None and not out:
            files, people = [roster], export_roster(site, roster)
            done = f"Wrote {count(people, 'person', 'people')} to {roster}."
        else:
            raise MacegateError("Give a name and --out DIR, or --roster FILE alone.")
    if as_json:
        emit({"files": [str(file.absolute()) for file in files]})
    else:
        say(done)


@app.command()
def remove(
    context: typer.Context,
    name: _Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    timeout: options.Timeout = 10,
    as_json: JsonFlag = False,
) -> None:
    """Erase someone here, and revoke them at the doors. Example: macegate people remove Zoë"""
    from host_tools.fleet.leavers import remove_person
    from host_tools.site.people import find
    from host_tools.site.settings import settings_of
    from host_tools.site.store import open_site

    with open_site(context.obj, exclusive=True) as site:
        member = find(site, name)
        if sys.stdin.isatty() and not yes:
            typer.confirm(f"Erase {member.name} and their photos?", abort=True, err=True)
        outcome, days = remove_person(site, member, timeout), settings_of(site).keep_days
    if as_json:
        emit({"removed": member.name} | (asdict(outcome) if outcome else {}))
    else:
        doors = (
            f" Revoked at {', '.join(outcome.confirmed)}." if outcome and outcome.confirmed else ""
        )
        say(f"Erased {member.name}.{doors}")
    note(f"Any events of theirs keep their name until they expire, after {count(days, 'day')}.")
    if outcome and outcome.unconfirmed:
        note(explain_unconfirmed(outcome))
