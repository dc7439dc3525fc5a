"""``broker``."""

import getpass
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from host_tools.cli.output import JsonFlag, count, emit, note, say

app = typer.Typer(no_args_is_help=True, help="Set up the site's own Mosquitto.")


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
