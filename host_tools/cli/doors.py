"""``door``, ``push`` and ``status``."""

import getpass
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli import completion, options
from host_tools.cli.output import JsonFlag, emit, note, say, table
from host_tools.cli.train import make_bundle
from host_tools.words import count

if TYPE_CHECKING:
    from host_tools.fleet.push import Outcome

app = typer.Typer(no_args_is_help=True, help="Add, list, open and remove doors.")
_REGENERATE = (
    "If `macegate broker config` set up the broker, run it again and restart the broker, "
    "so that it {} this door's accounts."
)
_Id = Annotated[str, typer.Argument(metavar="ID", help="Letters, digits, - and _.")]
_Known = Annotated[
    str,
    typer.Argument(metavar="ID", help="As `door list` shows it.", autocompletion=completion.doors),
]


@app.command()
def add(
    context: typer.Context,
    door_id: _Id,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets edge.toml and lock.toml.")],
    broker_user: options.BrokerUser = None,
    broker_password_file: options.BrokerPasswordFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a door's keys and config. Example: macegate door add front --out front"""
    from host_tools.fleet.doors import Account, add_door
    from host_tools.site.store import open_site

    own = options.credentials(broker_user, broker_password_file)
    with open_site(context.obj, exclusive=True) as site:
        door = add_door(site, door_id, out, Account(**own) if own else None)
    if as_json:
        emit({"id": door.id, "public_key": door.public_key, "folder": str(out.absolute())})
    else:
        say(f"Added door {door.id}. Its keys are in {out}, and nowhere else.")
        note(_REGENERATE.format("knows"))
        note("Next: at the door, `macegate-edge run --config edge.toml`; here, `macegate push`")


@app.command("list")
def list_doors(context: typer.Context, as_json: JsonFlag = False) -> None:
    """The doors, without asking the broker. Example: macegate door list"""
    from host_tools.fleet.doors import all_doors
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        rows = [(door.id, door.confirmed, door.public_key) for door in all_doors(site)]
    if as_json:
        emit([dict(zip(("id", "bundle", "public_key"), row, strict=True)) for row in rows])
    else:
        table(("Door", "Confirmed bundle", "Public key"), rows)


@app.command("open")
def open_now(context: typer.Context, door_id: _Known, as_json: JsonFlag = False) -> None:
    """Unlock a door once, under your name in its log. Example: macegate door open front"""
    from host_tools.fleet.orders import open_door
    from host_tools.site.store import open_site

    with open_site(context.obj) as site:
        opened = open_door(site, door_id, getpass.getuser())
    if as_json:
        emit(asdict(opened))
    elif opened.unlocked:
        say(f"Door {opened.door} is unlocked.")
    elif opened.unlocked is None:
        say(f"Door {opened.door} sent an accept. It has no lock that reports, to confirm it.")
    if opened.unlocked is False:
        raise MacegateError(
            f"Door {opened.door} sent an accept, but its lock stayed shut; see `macegate status`."
        )


@app.command()
def remove(context: typer.Context, door_id: _Known, as_json: JsonFlag = False) -> None:
    """Stop serving a door, and clear its messages. Example: macegate door remove front"""
    from host_tools.fleet.connection import connect
    from host_tools.fleet.doors import find_door, forget_door
    from host_tools.fleet.push import retain_only
    from host_tools.site.groups import all_groups
    from host_tools.site.store import open_site

    with open_site(context.obj, exclusive=True) as site:
        door = find_door(site, door_id)
        left = [group.name for group in all_groups(site) if door.id in (group.doors or ())]
        forget_door(site, door)
        try:
            with connect(site) as fleet:
                retain_only(fleet, [(door, {})])
                for topic in (door.topics.status, door.topics.lock_status):
                    fleet.link.publish(topic, b"", qos=1, retain=True)
        except MacegateError as error:
            note(f"Its sealed messages stay on the broker. {error}")
    if as_json:
        emit({"removed": door.id})
    else:
        say(f"Removed door {door.id}.")
    if left:
        note(f"It has left the groups {', '.join(left)}; adding it again does not put it back.")
    note(_REGENERATE.format("forgets"))
    note("It goes on deciding with the bundle that it has: switch it off, and wipe its card.")


def explain_unconfirmed(outcome: "Outcome") -> str:
    doors = ", ".join(f"{door} ({why})" for door, why in outcome.unconfirmed.items())
    return (
        f"Bundle {outcome.bundle} is not confirmed by {doors}; it waits on the broker, "
        "so bring each door online and check `macegate status`."
    )


def push(context: typer.Context, timeout: options.Timeout = 20, as_json: JsonFlag = False) -> None:
    """Send the bundle to every door, training first if need be. Example: macegate push"""
    from host_tools.fleet.connection import connect
    from host_tools.fleet.doors import all_doors
    from host_tools.fleet.push import push as send
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import needs_training

    with open_site(context.obj, exclusive=True) as site:
        if not all_doors(site):
            raise MacegateError("The site has no door; run `macegate door add ID --out DIR`.")
        with connect(site) as fleet:
            if needs_training(site, kit := Kit(site.file)):
                note(make_bundle(site, kit)[0])
            outcome = send(fleet, timeout)
    if as_json:
        emit(asdict(outcome))
    elif outcome.confirmed:
        say(f"Bundle {outcome.bundle} is running at {', '.join(outcome.confirmed)}.")
    if outcome.unconfirmed:
        raise MacegateError(explain_unconfirmed(outcome))


def status(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Each door's health, and whether it is up to date. Example: macegate status"""
    from host_tools.fleet.connection import connect
    from host_tools.fleet.doors import all_doors
    from host_tools.fleet.status import report, stack_layers
    from host_tools.site import bundles
    from host_tools.site.people import everyone
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import needs_training

    with open_site(context.obj) as site:
        version = bundles.newest_version(site)
        people, untrained, doors = len(everyone(site)), needs_training(site, Kit(site.file)), []
        layers = stack_layers(site)
        if all_doors(site):
            with connect(site) as fleet:
                doors = report(fleet, version)
    if as_json:
        site_status = {"bundle": version, "people": people, "needs_training": untrained}
        emit(site_status | {"stack_layers": layers, "doors": [asdict(door) for door in doors]})
        return
    changes = "; there are changes that `macegate push` has yet to send" if untrained else ""
    say(f"{count(people, 'person', 'people')}, bundle {version or 'none'}{changes}.")
    if layers is not None:
        say(f"Stack: {count(layers, 'layer')}.")
    elif version:
        say("No stack runs: this network gives an embedding, which has no plane.")
    word = {True: "yes", False: "NO", None: ""}
    headers = "Door", "Online", "Bundle", "Up to date", "Camera", "Frames/s", "Liveness", "Lock"
    table(
        headers,
        [
            (
                *(door.id, "paused" if door.paused else word[door.online], door.bundle),
                *(word[door.up_to_date], door.camera, door.fps),
                *(word[door.liveness], word[door.lock_online]),
            )
            for door in doors
        ],
    )
    for door in doors:
        if door.log_only:
            say(f"{door.id}: It only keeps a log, and opens for nobody.")
        if door.require_claim:
            say(f"{door.id}: It needs a card as well as a face.")
        if door.bundle_arriving:
            say(f"{door.id}: Bundle {door.bundle_arriving} is arriving; if it stalls, push again.")
        for problem in door.problems:
            say(f"{door.id}: {problem}")
