"""``capture``: enrol someone from a door's own camera."""

import getpass
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli import completion, options
from host_tools.cli.output import JsonFlag, emit, note, note_advice, progress, say
from host_tools.words import count

if TYPE_CHECKING:
    from edge.arrays import Picture
    from host_tools.site.portraits import Portrait

_IN_TERMINAL, _IN_FILE = 38, 256
"""The side of each face, in pixels. Two fit across a terminal of 80 columns."""


def capture(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="A name or staff number in use gets more photos.",
            autocompletion=completion.people,
        ),
    ],
    door: Annotated[
        str,
        typer.Option(
            metavar="ID", help="The door at which they stand.", autocompletion=completion.doors
        ),
    ],
    groups: options.Groups = None,
    consent: options.Consent = None,
    seconds: Annotated[
        float, typer.Option(min=1, max=60, help="How long the door waits for good faces.")
    ] = 20,
    preview: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Show the faces in this JPEG, until you have answered."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Enrol from a door's own camera. Example: macegate capture "Zoë Adams" --door front"""
    from host_tools.fleet.orders import capture_faces
    from host_tools.site import people
    from host_tools.site.days import parse_day
    from host_tools.site.details import Details
    from host_tools.site.groups import all_groups, find_group
    from host_tools.site.names import clean_name
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import review

    name, day = clean_name(name), consent and parse_day(consent)
    if preview is None and not sys.stderr.isatty():
        raise MacegateError("There is no terminal to show the faces in; give --preview FILE.")
    if preview and (preview.exists() or not preview.parent.is_dir()):
        raise MacegateError(f"{preview} exists, or its folder does not; give another --preview.")
    with open_site(context.obj) as site:
        if known := people.meant_by(site, name):
            name = known.name
        joined = tuple(find_group(site, group).name for group in groups or ())
        note(f"Ask {name} to stand alone at the door, look at the camera, and move a little.")
        portraits = capture_faces(site, door, getpass.getuser(), seconds)
    faces = count(len(portraits), "face")
    question = f"Add {faces} to {name}?" if known else f"Enrol {name}, a new person, from {faces}?"
    if not _confirmed(portraits, question, preview):
        raise MacegateError("Nothing was stored; run the command again for other faces.")
    with open_site(context.obj, exclusive=True) as site:
        held = member.details if (member := people.named(site, name)) else Details()
        details = replace(held, groups=held.groups + joined, consent=day or held.consent)
        person_id, added = people.add_portraits(site, name, portraits, details)
        if not details.groups and all_groups(site):
            note(f"{name} is in no group, so is free to use every door at any time.")
        advice = review(site, Kit(site.file), {person_id}, lambda p: progress(p, "Checking"))
    note_advice(advice)
    if as_json:
        emit({"name": name, "id": person_id, "added": added, "advice": list(map(asdict, advice))})
    else:
        say(f"Enrolled {name}, with {count(added, 'new photo')}.")
        note("Next: macegate push")


def _confirmed(portraits: Sequence["Portrait"], question: str, preview: Path | None) -> bool:
    import cv2

    from edge.files import write_private

    if preview is None:
        draw(portraits)
        return _agrees(question)
    write_private(preview, cv2.imencode(".jpg", _side_by_side(portraits, _IN_FILE))[1].tobytes())
    try:
        return _agrees(f"The faces are in {preview}. {question}")
    finally:
        preview.unlink(missing_ok=True)


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _side_by_side(portraits: Sequence["Portrait"], side: int) -> "Picture":
    """The registered faces in one row, BGR."""
    import numpy as np

    from edge.faces.register import FACE_POINTS, FACE_SIZE, register, to_colour

    places = ((FACE_POINTS / FACE_SIZE * 0.8 + 0.1) * side).astype(np.float32)
    return np.hstack([to_colour(register(p.picture, p.points, places, side)) for p in portraits])


def draw(portraits: Sequence["Portrait"]) -> None:
    """Two pixels to a character, which works over SSH and leaves no picture on a disk."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True, no_color=False)
    across = max(console.width // _IN_TERMINAL, 1)
    for first in range(0, len(portraits), across):
        rows = _side_by_side(portraits[first : first + across], _IN_TERMINAL).tolist()
        colours = [[f"rgb({r},{g},{b})" for b, g, r in row] for row in rows]
        for upper, lower in zip(colours[::2], colours[1::2], strict=True):
            cells = (("▀", f"{a} on {b}") for a, b in zip(upper, lower, strict=True))
            console.print(Text.assemble(*cells), crop=True, no_wrap=True)
