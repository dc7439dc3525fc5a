"""Enrol people from their files. A bad file is named, and the rest go on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from host_tools.site import people
from host_tools.site.days import parse_day
from host_tools.site.details import Details
from host_tools.site.groups import find_group
from host_tools.site.leavers import REMEDY, Leavers
from host_tools.site.names import clean_name
from host_tools.site.portraits import Portrait, portraits_from
from host_tools.site.store import Site


@dataclass
class Enrolment:
    name: str
    id: str | None = None
    """None if nobody was enrolled."""
    added: int = 0
    refused: list[str] = field(default_factory=list)


def gather(files: Sequence[Path], finder: FaceFinder) -> tuple[list[Portrait], list[str]]:
    """The portraits in ``files``, and a line for each file that gave none."""
    portraits, refused = [], []
    for path in files:
        try:
            portraits += portraits_from(path, finder)
        except MacegateError as refusal:
            refused.append(str(refusal))
    return portraits, refused


def _whom(site: Site, name: str, leavers: Leavers) -> people.Member | None:
    if member := people.meant_by(site, name):
        return member
    if leavers.named(name) or leavers.numbered(name, name):
        raise MacegateError(f"{name} was removed, and is passed over; {REMEDY}.")
    return None


def enrol_all(
    site: Site,
    jobs: Iterable[tuple[str, Sequence[Path]]],
    finder: FaceFinder,
    groups: Sequence[str],
    consent: str | None,
    leavers: Leavers,
) -> list[Enrolment]:
    """Each name or staff number with its files. They join ``groups``, and keep other details."""
    joined = tuple(find_group(site, group).name for group in groups)
    day = None if consent is None else parse_day(consent)
    results = []
    for name, files in jobs:
        results.append(result := Enrolment(ascii(name)))
        try:
            result.name, held = clean_name(name), Details()
            if member := _whom(site, result.name, leavers):
                result.name, held = member.name, member.details
            if not 0 < len(files) <= people.MAX_PORTRAITS:
                raise MacegateError(
                    f"{result.name} has {len(files)} photos and videos; "
                    f"give 1 to {people.MAX_PORTRAITS}, ideally five to ten."
                )
            portraits, result.refused = gather(files, finder)
            details = replace(held, groups=held.groups + joined, consent=day or held.consent)
            if portraits:
                result.id, result.added = people.add_portraits(
                    site, result.name, portraits, details
                )
        except MacegateError as refusal:
            result.refused.append(str(refusal))
    return results
