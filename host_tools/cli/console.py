"""``console``."""

import contextlib
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from host_tools.cli.options import password_in
from host_tools.cli.output import JsonFlag, emit, note, say


def console(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 for every network.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8470,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="HOST", help="A name or address that browsers will use."),
    ] = None,
    cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM certificate.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    plain_http: Annotated[
        bool, typer.Option("--plain-http", help="Let the password cross the network in clear.")
    ] = False,
    new_password: Annotated[
        bool, typer.Option("--new-password", help="Replace a forgotten password.")
    ] = False,
    password_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the password from this file.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Look after doors and people in a browser, until Ctrl-C. Example: macegate console"""
    from host_tools.console.address import Address, fingerprint
    from host_tools.console.server import serving

    address = Address(host, port, tuple(names or ()), cert, key, plain_http)
    _settle_password(context.obj, password_file, replace=new_password)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), serving(context.obj, address) as url:
        if address.tls and not cert:
            own = fingerprint(address.certificate(context.obj))
            note(f"Browsers will warn of the console's own certificate. Its SHA-256 is {own}.")
        if as_json:
            emit({"url": url})
        else:
            say(f"The console is at {url} until you press Ctrl-C.")
        while True:
            signal.pause()


def _settle_password(folder: Path, password_file: Path | None, *, replace: bool) -> None:
    from host_tools.console import password
    from host_tools.site.store import open_site

    with open_site(folder) as site:
        if password_file:
            password.choose(site, password_in(password_file))
        elif replace or not password.stored_hash(site):
            if sys.stdin.isatty():
                ask = f"Choose the console's password ({password.SHORTEST} characters or more)"
                typed = typer.prompt(ask, hide_input=True, confirmation_prompt=True, err=True)
                password.choose(site, typed)
            else:
                path = password.invent(site, folder)
                note(f"The console's password is in {path}; note it, then delete that file.")
