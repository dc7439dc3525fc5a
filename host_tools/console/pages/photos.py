"""Enrol from uploads or from a door's camera; show and drop photos."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue

from edge.errors import MacegateError
from host_tools.console.context import Console, reading, run
from host_tools.console.jobs import Job, Result
from host_tools.console.pages.frame import render
from host_tools.console.pages.people import checked_form, member_with, refused_form
from host_tools.site import people
from host_tools.site.album import jpeg_of
from host_tools.site.details import Details
from host_tools.site.enrolment import gather
from host_tools.site.groups import all_groups
from host_tools.site.portraits import Portrait
from host_tools.site.store import Site, open_site
from host_tools.training.kit import Kit
from host_tools.training.release import review
from host_tools.words import count

pages = Blueprint("photos", __name__)


class _Upload:
    """The request's files, in a private folder until they have been read."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="macegate-")
        self.files: list[Path] = []
        for number, file in enumerate(filter(None, request.files.getlist("photos"))):
            # A folder each, as phones call every photo image.jpg.
            path = Path(self._folder.name, str(number), _file_name(file.filename or ""))
            path.parent.mkdir()
            file.save(path)
            self.files.append(path)

    def read(self, state: Console, job: Job) -> tuple[list[Portrait], list[str]]:
        """The portraits, and a line for each file that gave none."""
        portraits, refused = [], []
        with self._folder, open_site(state.folder) as site:
            finder = Kit(site.file).finder
            for path in job.through("Looking at the photos", self.files):
                found, refusals = gather([path], finder)
                portraits += found
                refused += [line.replace(f"{path.parent}{os.sep}", "") for line in refusals]
        return portraits, refused


def _file_name(given: str) -> str:
    """The last part alone, in any alphabet, and short enough for any file system."""
    name = "".join(filter(str.isprintable, PureWindowsPath(given).name))
    return name[-60:].lstrip(". ") or "photo"


def keep_portraits(
    site: Site,
    job: Job,
    name: str,
    portraits: Sequence[Portrait],
    refused: Sequence[str] = (),
    details: Details | None = None,
) -> Result:
    """Store them, and check them as ``enroll`` does. ``details`` are a new person's."""
    person_id, added = people.add_portraits(site, name, portraits, details)
    if added:
        job.begin("Checking the faces")
        review(site, Kit(site.file), {person_id}, lambda p: job.through("Checking the faces", p))
    photos = count(added, "new photo")
    text = f"Added {name}, with {photos}." if details else f"Added {photos}."
    if refused:
        text += f" {count(len(refused), 'file')} could not be used:"
    return Result(text, "warn" if refused else "good", refused, f"/people/{person_id}")


@pages.get("/people/new")
def form() -> ResponseReturnValue:
    with reading() as site:
        groups = all_groups(site)
        return render(
            site, "new.html", groups=groups, name="", details=Details(), unrestricted=not groups
        )


@pages.post("/people/new")
def enrol() -> ResponseReturnValue:
    with reading() as site:
        try:
            name, details = checked_form(site, None)
        except MacegateError as error:
            notes = ["Choose the photos again too."] if any(request.files.values()) else []
            typed = refused_form(error, notes)
            return render(site, "new.html", groups=all_groups(site), **typed), 400
    upload = _Upload()

    def work(state: Console, job: Job) -> Result:
        portraits, refused = upload.read(state, job)
        with state.changing(job, "Saving") as site:
            if people.named(site, name):
                raise MacegateError(f"{name} was added meanwhile; add the photos on their page.")
            return keep_portraits(site, job, name, portraits, refused, details)

    return run(f"Adding {name}", url_for(".form"), work)


@pages.post("/people/<person_id>/photos")
def add(person_id: str) -> ResponseReturnValue:
    upload = _Upload()

    def work(state: Console, job: Job) -> Result:
        portraits, refused = upload.read(state, job)
        if not upload.files:
            raise MacegateError("No photo was chosen.")
        with state.changing(job, "Saving") as site:
            return keep_portraits(site, job, member_with(site, person_id).name, portraits, refused)

    return run("Adding photos", url_for("people.show", person_id=person_id), work)


@pages.get("/people/<person_id>/photos/<photo_id>.jpg")
def jpeg(person_id: str, photo_id: str) -> ResponseReturnValue:
    with reading() as site:
        return Response(jpeg_of(site, person_id, photo_id) or abort(404), mimetype="image/jpeg")


@pages.post("/people/<person_id>/photos/<photo_id>/drop")
def drop(person_id: str, photo_id: str) -> ResponseReturnValue:
    def work(state: Console, job: Job) -> Result:
        with state.changing(job, "Checking the other photos") as site:
            people.edit(site, member_with(site, person_id), drop=[photo_id])
            review(site, Kit(site.file), {person_id}, lambda p: job.through("Checking", p))
        return Result("The photo is deleted.")

    return run("Deleting a photo", url_for("people.show", person_id=person_id), work)
