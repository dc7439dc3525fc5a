"""The first page: each door, the latest events, and the button that trains and pushes."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from host_tools.console.context import Console, reading, run
from host_tools.console.jobs import Job, Result
from host_tools.console.pages.events import faces_in
from host_tools.console.pages.frame import render
from host_tools.console.wording import door_health, pushed
from host_tools.fleet.connection import connect
from host_tools.fleet.doors import find_door
from host_tools.fleet.orders import open_door
from host_tools.fleet.push import push
from host_tools.site.events import latest_events
from host_tools.site.store import open_site
from host_tools.training.kit import Kit
from host_tools.training.release import needs_training, train

pages = Blueprint("doors", __name__)
CONFIRM_SECONDS = 20.0
_LATEST = 5


def operator() -> str:
    """For the audit log. The console has one password, so the address is all that it knows."""
    return f"console at {request.remote_addr}"


@pages.get("/")
def overview() -> ResponseReturnValue:
    with reading() as site:
        events = latest_events(site, _LATEST)
        faces = faces_in(site, events)
        return render(site, "doors.html", health=door_health, events=events, faces=faces)


@pages.post("/push")
def train_and_push() -> ResponseReturnValue:
    def work(state: Console, job: Job) -> Result:
        with state.changing(job, "Reaching the doors") as site, connect(site) as fleet:
            if needs_training(site, kit := Kit(site.file)):
                job.begin("Learning faces")
                train(site, kit, lambda people: job.through("Learning faces", people))
            job.begin("Sending, and waiting for each door to confirm")
            outcome = push(fleet, CONFIRM_SECONDS)
        return pushed(outcome, "Every door has your changes.", "Sent, but not yet confirmed by")

    return run("Updating the doors", url_for(".overview"), work)


@pages.get("/doors/<door_id>/open")
def ask_to_open(door_id: str) -> ResponseReturnValue:
    with reading() as site:
        return render(site, "open.html", door=find_door(site, door_id))


@pages.post("/doors/<door_id>/open")
def open_once(door_id: str) -> ResponseReturnValue:
    who = operator()

    def work(state: Console, job: Job) -> Result:
        job.begin("Asking the door")
        with open_site(state.folder) as site:
            opened = open_door(site, door_id, who)
        if opened.unlocked is None:
            return Result(f"{opened.door} took the order; no lock is online to confirm it.", "warn")
        if not opened.unlocked:
            return Result(f"{opened.door} took the order, but its lock did not open.", "bad")
        return Result(f"{opened.door} was unlocked.")

    return run(f"Opening {door_id}", url_for(".overview"), work)
