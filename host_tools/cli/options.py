"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli import completion

Channels = Annotated[
    str | None,
    typer.Option(metavar="learned|pixels|FILE", help="What feeds the filter; learned at first."),
]
Detector = Annotated[
    str | None,
    typer.Option(metavar="builtin|yunet|FILE", help="The face finder; builtin at first."),
]
Strangers = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Calibrate on these other people, a subfolder for each."),
]
Risk = Annotated[
    str | None,
    typer.Option(
        metavar="PERCENT",
        help="The share of strangers' visits that may be accepted; 0.1% at first.",
    ),
]
BrokerUser = Annotated[
    str | None, typer.Option(metavar="NAME", help="An account that your broker already has.")
]
BrokerPasswordFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A file that holds that account's password.")
]
Groups = Annotated[
    list[str] | None,
    typer.Option(
        "--group", metavar="NAME", help="A group to join.", autocompletion=completion.groups
    ),
]
Consent = Annotated[
    str | None, typer.Option(metavar="DAY", help="When they agreed, as 2027-03-25.")
]
Timeout = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the doors.")
]


def percent(text: str) -> float:
    """0.1, 0,1 and 0.1% are the same."""
    try:
        return float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise MacegateError(
            f"The risk {text!r} is not a number; give a percentage, such as 0.1."
        ) from None


def credentials(user: str | None, password_file: Path | None) -> dict[str, str]:
    if user is None and password_file is None:
        return {}
    if user is None or password_file is None:
        raise MacegateError("An account needs both --broker-user and --broker-password-file.")
    return {"username": user, "password": password_in(password_file)}


def password_in(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace").rstrip("\r\n")
