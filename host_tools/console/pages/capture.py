"""Enrol from a door's own camera. Nothing is stored until the operator has seen the faces."""

import threading

from flask import Blueprint, Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from edge.errors import MacegateError
from host_tools.console.context import Console, console, reading, run
from host_tools.console.jobs import Job, Result
from host_tools.console.pages.doors import operator
from host_tools.console.pages.frame import render
from host_tools.console.pages.people import member_with
from host_tools.console.pages.photos import keep_portraits
from host_tools.fleet.orders import capture_faces
from host_tools.site.store import open_site
from host_tools.words import count

pages = Blueprint("capture", __name__, url_prefix="/people/<person_id>/capture")
_HELD_SECONDS = 15 * 60


@pages.post("")
def start(person_id: str) -> ResponseReturnValue:
    door, who, page = request.form["door"], operator(), url_for(".choose", person_id=person_id)
    with reading() as site:
        name = member_with(site, person_id).name

    def work(state: Console, job: Job) -> Result:
        job.begin(f"Ask {name} to stand alone at the door, and look at its camera")
        with open_site(state.folder) as site:
            faces = state.captured[person_id] = capture_faces(site, door, who)
        forgetting = threading.Timer(_HELD_SECONDS, faces.clear)
        forgetting.daemon = True
        forgetting.start()
        return Result(f"{door} took {count(len(faces), 'photo')}.", page=page)

    return run(f"Taking photos at {door}", url_for("people.show", person_id=person_id), work)


@pages.get("")
def choose(person_id: str) -> ResponseReturnValue:
    if not (faces := console().captured.get(person_id)):
        return redirect(url_for("people.show", person_id=person_id))
    with reading() as site:
        return render(site, "capture.html", member=member_with(site, person_id), faces=faces)


@pages.get("/<photo_id>.jpg")
def jpeg(person_id: str, photo_id: str) -> ResponseReturnValue:
    faces = {face.id: face.jpeg for face in console().captured.get(person_id, ())}
    return Response(faces.get(photo_id) or abort(404), mimetype="image/jpeg")


@pages.post("/confirm")
def confirm(person_id: str) -> ResponseReturnValue:
    """By their ids, so that only the very faces that were shown can be kept."""
    ticked = () if "discard" in request.form else request.form.getlist("keep")
    faces = [face for face in console().captured.pop(person_id, ()) if face.id in ticked]

    def work(state: Console, job: Job) -> Result:
        if not ticked:
            return Result("The photos were discarded.")
        if not faces:
            raise MacegateError("Those photos are no longer held; take new ones.")
        with state.changing(job, "Saving") as site:
            return keep_portraits(site, job, member_with(site, person_id).name, faces)

    return run("Adding photos", url_for("people.show", person_id=person_id), work)
