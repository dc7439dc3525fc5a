"""``group``."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli import completion
from host_tools.cli.output import JsonFlag, emit, note, say, table

if TYPE_CHECKING:
    from host_tools.site.groups import Group

app = typer.Typer(no_args_is_help=True, help="Say which doors people may use, and when.")
_Name = Annotated[str, typer.Argument(metavar="NAME", autocompletion=completion.groups)]
_Doors = Annotated[
    list[str] | None,
    typer.Option(
        "--door",
        metavar="ID",
        help="A door that it opens. Give them all, each with its own --door.",
        autocompletion=completion.doors,
    ),
]
_Every = Annotated[bool, typer.Option("--every-door", help="Those added later too.")]
_None = Annotated[bool, typer.Option("--no-door", help="Its members get in nowhere through it.")]
_HOURS = 'Such as "Mon-Fri 08:00-18:00, Sat 09:00-12:00", or always.'


def _doors(doors: list[str] | None, every: bool, none: bool) -> list[str] | None:
    if bool(doors) + every + none != 1:
        raise MacegateError("Say which doors it opens: give --door ID, --every-door or --no-door.")
    return None if every else [part.strip() for door in doors or () for part in door.split(",")]


def _doors_in_words(group: "Group") -> str:
    return "every door" if group.doors is None else ", ".join(group.doors) or "no door"


def _report(group: "Group", zone: str, as_json: bool, next_step: str) -> None:
    if as_json:
        emit(asdict(group))
    else:
        when = "at any time" if group.hours == "always" else f"{group.hours}, {zone} time"
        say(f"{group.name} opens {_doors_in_words(group)}, {when}.")
    note(f"Next: {next_step}")


@app.command()
def add(
    context: typer.Context,
    name: _Name,
    doors: _Doors = None,
    every_door: _Every = False,
    no_door: _None = False,
    hours: Annotated[str, typer.Option(help=_HOURS)] = "always",
    as_json: JsonFlag = False,
) -> None:
    """Make a group. Example: macegate group add Staff --door front --hours 'Mon-Fri 7-19'"""
    from host_tools.site.groups import add_group
    from host_tools.site.settings import settings_of
    from host_tools.site.store import open_site

    with open_site(context.obj, exclusive=True) as site:
        group = add_group(site, name, _doors(doors, every_door, no_door), hours)
        step = "macegate people edit NAME --join GROUP, or name it in a roster"
        _report(group, settings_of(site).time_zone, as_json, step)


@app.command("list")
def list_groups(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Each group's doors and hours. Example: macegate group list"""
    from host_tools.site.groups import all_groups
    from host_tools.site.people import everyone
    from host_tools.site.settings import settings_of
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        groups, zone = all_groups(site), settings_of(site).time_zone
        free = sum(not member.details.groups for member in everyone(site))
    if as_json:
        emit([asdict(group) for group in groups])
    else:
        rows = [
            (group.name, group.members, _doors_in_words(group), group.hours) for group in groups
        ]
        rows += [("(in no group)", free, "every door", "always")] if free else []
        table(("Group", "People", "Doors", f"Hours ({zone})"), rows)


@app.command()
def edit(
    context: typer.Context,
    name: _Name,
    new_name: Annotated[str | None, typer.Option("--name", help="The new name.")] = None,
    doors: _Doors = None,
    every_door: _Every = False,
    no_door: _None = False,
    hours: Annotated[str | None, typer.Option(help=_HOURS)] = None,
    as_json: JsonFlag = False,
) -> None:
    """Replace a group's doors, hours or name. Example: macegate group edit Staff --every-door"""
    from host_tools.site.groups import edit_group, find_group
    from host_tools.site.settings import settings_of
    from host_tools.site.store import open_site

    new_doors = bool(doors or every_door or no_door)
    if new_name is None and hours is None and not new_doors:
        raise MacegateError("Nothing to change; see `macegate group edit --help`.")
    with open_site(context.obj, exclusive=True) as site:
        old = find_group(site, name)
        group = edit_group(
            site,
            old,
            old.name if new_name is None else new_name,
            _doors(doors, every_door, no_door) if new_doors else old.doors,
            old.hours if hours is None else hours,
        )
        _report(group, settings_of(site).time_zone, as_json, "macegate push")


@app.command()
def remove(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """Delete a group, unless it is someone's only one. Example: macegate group remove Visitors"""
    from host_tools.site.groups import find_group, remove_group
    from host_tools.site.store import open_site

    with open_site(context.obj, exclusive=True) as site:
        remove_group(site, group := find_group(site, name))
    if as_json:
        emit({"removed": group.name})
    else:
        say(f"Removed the group {group.name}.")
    if group.members:
        note("Next: macegate push")
