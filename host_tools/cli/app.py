"""The commands, put together."""

from pathlib import Path
from typing import Annotated

import typer

from host_tools.cli import (
    backup,
    bench,
    broker,
    capture,
    console,
    demo,
    doors,
    enroll,
    evaluate,
    events,
    groups,
    people,
    reproduce,
    setup,
    train,
    verify,
)
from host_tools.cli.help import set_out

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def macegate(
    context: typer.Context,
    site: Annotated[
        Path, typer.Option(envvar="MACEGATE_SITE", metavar="DIR", help="The site's folder.")
    ] = Path("site"),
) -> None:
    """Face verification for doors. Try `macegate demo`, or start a site with `macegate init`."""
    context.obj = site


app.command()(demo.demo)
app.command()(setup.init)
app.command("set")(setup.change)
app.command()(enroll.enroll)
app.command()(capture.capture)
app.add_typer(people.app, name="people")
app.add_typer(groups.app, name="group")
app.command()(train.train)
app.command()(verify.verify)
app.add_typer(doors.app, name="door")
app.command()(doors.push)
app.command()(doors.status)
app.command()(events.events)
app.command()(console.console)
app.add_typer(broker.app, name="broker")
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(evaluate.evaluate)
app.add_typer(reproduce.app, name="reproduce")
app.command()(bench.bench)
set_out(app)
