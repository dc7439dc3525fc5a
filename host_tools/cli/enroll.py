"""``enroll``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli import completion, options
from host_tools.cli.output import JsonFlag, emit, note, note_advice, progress, say
from host_tools.cli.roster import import_roster
from host_tools.site.days import DateOrder
from host_tools.words import count, some

if TYPE_CHECKING:
    from host_tools.site.enrolment import Enrolment
    from host_tools.site.store import Site


def enroll(
    context: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME",
            help="A name or staff number in use gets more photos.",
            autocompletion=completion.people,
        ),
    ] = None,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Photos, videos and folders.")
    ] = None,
    folders: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Enrol each subfolder, under its name.")
    ] = None,
    groups: options.Groups = None,
    consent: options.Consent = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Enrol and update from a CSV or xlsx file.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what the roster would change.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Apply the roster unasked.")] = False,
    dates: Annotated[
        DateOrder | None,
        typer.Option(case_sensitive=False, help="How to read the roster's 01/02/2027."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a CSV roster, such as cp1250.")
    ] = None,
    let_in: Annotated[
        list[str] | None,
        typer.Option("--let-back-in", metavar="NAME", help="Someone removed, to enrol again."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Enrol from photos, video or a roster. Example: macegate enroll "Zoë Adams" photos/zoe"""
    from host_tools.site.photos import people_folders

    site, groups, let_in = context.obj, groups or [], let_in or []
    if roster is not None:
        if name is not None or folders or groups or consent:
            raise MacegateError("A roster has its own names, photos and details; give it alone.")
        import_roster(
            site, roster, dates, encoding, let_in, dry_run=dry_run, yes=yes, as_json=as_json
        )
    elif dry_run or dates or encoding:
        raise MacegateError("--dry-run, --dates and --encoding are for a roster; give --roster.")
    elif folders is not None and name is None:
        _from_files(site, people_folders(folders), groups, consent, let_in, as_json)
    elif folders is None and name is not None and paths:
        _from_files(site, {name: _media(paths)}, groups, consent, [name], as_json)
    else:
        raise MacegateError("Give a name and then its photos, or --folders DIR, or --roster FILE.")


def _from_files(
    folder: Path,
    wanted: dict[str, list[Path]],
    groups: list[str],
    consent: str | None,
    let_in: list[str],
    as_json: bool,
) -> None:
    from host_tools.site.enrolment import enrol_all
    from host_tools.site.leavers import Leavers
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import review

    with open_site(folder, exclusive=True) as site:
        kit = Kit(site.file)
        jobs = progress(wanted.items(), "Enrolling")
        results = enrol_all(site, jobs, kit.finder, groups, consent, Leavers(site, let_in))
        enrolled = [result for result in results if result.id]
        unusable = [line for result in results for line in result.refused]
        for line in unusable[: None if enrolled else -1]:
            note(line)
        if not enrolled:
            raise MacegateError(f"Nobody was enrolled. {unusable[-1]}")
        advice = review(
            site, kit, {r.id for r in enrolled if r.id}, lambda p: progress(p, "Checking")
        )
        note_advice(advice)
        _note_unrestricted(site, enrolled)
    if as_json:
        emit({"people": [asdict(r) for r in results], "advice": [asdict(a) for a in advice]})
    else:
        who = enrolled[0].name if len(enrolled) == 1 else count(len(enrolled), "person", "people")
        say(f"Enrolled {who}, with {count(sum(r.added for r in enrolled), 'new photo')}.")
        note("Next: macegate train")


def _note_unrestricted(site: "Site", enrolled: list["Enrolment"]) -> None:
    from host_tools.site.groups import all_groups
    from host_tools.site.people import everyone

    ids = {result.id for result in enrolled}
    free = [m.name for m in everyone(site) if m.id in ids and not m.details.groups]
    if free and all_groups(site):
        note(
            f"In no group, so free to use every door at any time: {some(free)}; "
            "to limit that, run `macegate people edit NAME --join GROUP`."
        )


def _media(paths: list[Path]) -> list[Path]:
    """A missing file is refused like any other bad one, and the rest go on."""
    from host_tools.site.photos import find_media

    return find_media(filter(Path.exists, paths)) + [path for path in paths if not path.exists()]
