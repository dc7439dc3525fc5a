"""What happened at the doors, and why."""

from collections.abc import Sequence

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from host_tools.console.context import reading
from host_tools.console.pages.frame import render
from host_tools.site.events import Event, ids_called, latest_events
from host_tools.site.store import Site

pages = Blueprint("events", __name__)
PAGE = 50


def faces_in(site: Site, events: Sequence[Event]) -> dict[str, str | None]:
    """For each person in ``events`` who is still enrolled, the id of their first photo."""
    query = """
        SELECT id, (SELECT id FROM portraits WHERE person = people.id ORDER BY rowid LIMIT 1)
        FROM people WHERE id = ?"""
    named = {event.person_id for event in events}
    return dict(row for person in named for row in site.db.execute(query, (person,)).fetchall())


@pages.get("/events")
def listing() -> ResponseReturnValue:
    given = {key: request.args.get(key, "").strip() for key in ("person", "door", "decision")}
    wanted = {key: value for key, value in given.items() if value}
    with reading() as site:
        found = latest_events(
            site,
            PAGE + 1,
            people=ids_called(site, given["person"]) if given["person"] else None,
            door=wanted.get("door"),
            decision=wanted.get("decision"),
            before=request.args.get("before"),
        )
        events, more = found[:PAGE], len(found) > PAGE
        faces = faces_in(site, events)
        return render(site, "events.html", events=events, faces=faces, more=more, wanted=wanted)
