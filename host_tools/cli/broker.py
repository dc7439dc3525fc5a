"""``broker``."""

import getpass
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli.output import JsonFlag, emit, note, say
from host_tools.words import count

app = typer.Typer(no_args_is_help=True, help="Set up Mosquitto and Home Assistant.")


@app.command()
def config(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets mosquitto.conf and its files.")],
    installed_at: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the broker will find them, if you copy them."),
    ] = None,
    user: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who owns them there, and runs the broker; else you."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write TLS keys, accounts and rights. Example: macegate broker config --out broker"""
    from host_tools.fleet.mosquitto import write_config
    from host_tools.site.store import open_site

    place = (installed_at or out).absolute()
    with open_site(context.obj, exclusive=True) as site:
        written = write_config(site, out, place, user or getpass.getuser())
    if as_json:
        emit(asdict(written))
    else:
        say(f"Wrote {written.config}, with {count(len(written.accounts), 'account')}.")
    if not written.tls:
        note("It has no TLS; for that, first run `macegate set --broker mqtts://HOST`.")
    if written.doors_lacking_ca:
        note(
            f"The configs of {', '.join(written.doors_lacking_ca)} do not trust this broker; put "
            f"the text of {out / 'ca.crt'} in their [broker] as `ca`, or add those doors again."
        )
    note(f"Next: `mosquitto -c {place / 'mosquitto.conf'}`, or restart it if it runs")


@app.command()
def home_assistant(
    context: typer.Context,
    remove: Annotated[bool, typer.Option("--remove", help="Take every door out again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make the doors appear in Home Assistant. Example: macegate broker home-assistant"""
    from host_tools.fleet.connection import connect
    from host_tools.fleet.home_assistant import announce
    from host_tools.site.store import open_site

    with open_site(context.obj) as site, connect(site) as fleet:
        doors = [] if remove else list(fleet.doors)
        withdrawn = announce(fleet, doors)
    if not (doors or withdrawn or remove):
        raise MacegateError("The site has no door; run `macegate door add ID --out DIR`.")
    if as_json:
        emit({"announced": doors, "withdrawn": withdrawn})
    else:
        say(f"Announced {count(len(doors), 'door')}, and withdrew {len(withdrawn)}.")
    if doors:
        note("Next: connect Home Assistant's MQTT integration, as docs/home-assistant.md says")
