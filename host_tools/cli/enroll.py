"""``enroll``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli.output import JsonFlag, count, emit, note, progress, say


def enroll(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME")] = None,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH...")] = None,
    folders: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Enrol each subfolder, under its name.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Enrol from photos, folders or video. Example: macegate enroll "Zoë Adams" photos/zoe"""
    from host_tools.site.enrolment import enrol
    from host_tools.site.photos import people_folders
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import review

    if folders is not None and name is None:
        wanted = people_folders(folders)
    elif folders is None and name is not None and paths:
        wanted = {name: _media(paths)}
    else:
        raise MacegateError("Give a name and then its photos, or --folders DIR alone.")
    with open_site(context.obj, exclusive=True) as site:
        kit = Kit(site.file)
        results = [enrol(site, *job, kit.finder) for job in progress(wanted.items(), "Enrolling")]
        enrolled = [result for result in results if result.id]
        unusable = [line for result in results for line in result.refused]
        if not enrolled:
            *others, last = unusable
            for line in others:
                note(line)
            raise MacegateError(f"Nobody was enrolled. {last}")
        advice = review(
            site, kit, {r.id for r in enrolled if r.id}, lambda p: progress(p, "Checking")
        )
    for line in unusable + [item.text for item in advice]:
        note(line)
    if as_json:
        emit({"people": [asdict(r) for r in results], "advice": [asdict(a) for a in advice]})
    else:
        who = enrolled[0].name if len(enrolled) == 1 else count(len(enrolled), "person", "people")
        say(f"Enrolled {who}, with {count(sum(r.added for r in enrolled), 'new photo')}.")
        note("Next: macegate train")


def _media(paths: list[Path]) -> list[Path]:
    """A missing file is refused like any other bad one, and the rest go on."""
    from host_tools.site.photos import find_media

    return find_media(filter(Path.exists, paths)) + [path for path in paths if not path.exists()]
