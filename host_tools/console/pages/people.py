"""Find, change and remove people."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue

from edge.errors import MacegateError
from host_tools.console.context import Console, reading, run
from host_tools.console.jobs import Job, Result
from host_tools.console.pages.doors import CONFIRM_SECONDS
from host_tools.console.pages.events import faces_in
from host_tools.console.pages.frame import render, zone_of
from host_tools.console.wording import person_signs, pushed
from host_tools.fleet.leavers import remove_person
from host_tools.site import people
from host_tools.site.album import album
from host_tools.site.details import Details, clean_details
from host_tools.site.events import latest_events
from host_tools.site.groups import all_groups
from host_tools.site.names import clean_name
from host_tools.site.people import Member
from host_tools.site.store import Site
from host_tools.training.release import advice_on

pages = Blueprint("people", __name__)
PAGE = 48
_LATEST = 5


def member_with(site: Site, person_id: str) -> Member:
    if (member := people.with_id(site, person_id)) is None:
        raise MacegateError("That person has been removed.")
    return member


def typed_details() -> Details:
    """As typed, so that a refused form can show them again."""
    form = request.form
    text = {key: form.get(key) for key in ("staff_number", "card", "first_day", "last_day")}
    return Details(
        **text,
        groups=tuple(form.getlist("groups")),
        suspended="suspended" in form,
        consent=form.get("consent"),
    )


def checked_form(site: Site, person_id: str | None) -> tuple[str, Details]:
    name, details = clean_name(request.form.get("name", "")), clean_details(typed_details())
    if (holder := people.named(site, name)) and holder.id != person_id:
        raise MacegateError(
            f"Someone is called {name} already. Add photos on their page; or, if this is another "
            "person, add an initial or a department to the name."
        )
    if bool(details.groups) == ("unrestricted" in request.form):
        raise MacegateError("Tick either their groups, or every door at any time.")
    return name, details


def refused_form(error: MacegateError, notes: Sequence[str] = ()) -> dict[str, object]:
    return {
        "result": Result(str(error), "bad", notes),
        "name": request.form.get("name", ""),
        "details": typed_details(),
        "unrestricted": "unrestricted" in request.form,
    }


def _edition(member: Member) -> str:
    """A form left open in another tab must not undo a suspension."""
    return hashlib.sha256(repr((member.name, member.details)).encode()).hexdigest()


def _plain(text: str) -> str:
    """So that "zoe" finds Zoë."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words_of(member: Member) -> str:
    details = member.details
    return _plain(f"{member.name} {details.staff_number or ''} {details.card or ''}")


@pages.get("/people")
def listing() -> ResponseReturnValue:
    search, group = request.args.get("search", ""), request.args.get("group", "")
    page, words = max(1, request.args.get("page", 1, int)), _plain(search[:200]).split()
    with reading() as site:
        everyone, to_check = people.everyone(site), request.args.get("check")
        kinds = defaultdict(set)
        for advice in advice_on(site, everyone):
            kinds[advice.person].add(advice.kind)
        poor = {name for name in kinds if kinds[name] - {"no_door"}}
        found = [
            member
            for member in everyone
            if (not group or group in member.details.groups)
            and (not to_check or member.name in poor)
            and (not words or all(map(_words_of(member).__contains__, words)))
        ]
        found.sort(key=lambda member: _plain(member.name))
        today = datetime.now(zone_of(site)).date()
        shown = [
            (member, person_signs(member, today, kinds[member.name]))
            for member in found[(page - 1) * PAGE : page * PAGE]
        ]
        return render(
            site,
            "people.html",
            people=shown,
            total=len(found),
            page=page,
            more=len(found) > page * PAGE,
            wanted={"search": search or None, "group": group or None, "check": to_check},
            poor=len(poor),
            groups=all_groups(site),
        )


def _person_page(site: Site, member: Member, **form: object) -> str:
    events, details = latest_events(site, _LATEST, people=[member.id]), member.details
    advice = advice_on(site, [member])
    return render(
        site,
        "person.html",
        member=member,
        edition=_edition(member),
        signs=person_signs(member, datetime.now(zone_of(site)).date(), {a.kind for a in advice}),
        photos=album(site, member),
        advice=[item for item in advice if item.kind in ("weak", "lookalike")],
        groups=all_groups(site),
        events=events,
        faces=faces_in(site, events),
        **{"name": member.name, "details": details, "unrestricted": not details.groups} | form,
    )


@pages.get("/people/<person_id>")
def show(person_id: str) -> ResponseReturnValue:
    with reading() as site:
        return _person_page(site, people.with_id(site, person_id) or abort(404))


@pages.post("/people/<person_id>")
def edit(person_id: str) -> ResponseReturnValue:
    with reading() as site:
        member = member_with(site, person_id)
        try:
            name, details = checked_form(site, person_id)
        except MacegateError as error:
            return _person_page(site, member, **refused_form(error)), 400
    edition = request.form.get("edition", _edition(member))

    def work(state: Console, job: Job) -> Result:
        with state.changing(job, "Saving") as site:
            now = member_with(site, person_id)
            if _edition(now) != edition:
                raise MacegateError(
                    "Nothing was saved, as these details were changed elsewhere; check them again."
                )
            people.edit(site, now, name, details=details, unrestricted=not details.groups)
        return Result("Saved.")

    return run(f"Saving {name}", url_for(".show", person_id=person_id), work)


@pages.get("/people/<person_id>/remove")
def ask_to_remove(person_id: str) -> ResponseReturnValue:
    with reading() as site:
        return render(site, "remove.html", member=member_with(site, person_id))


@pages.post("/people/<person_id>/remove")
def remove(person_id: str) -> ResponseReturnValue:
    def work(state: Console, job: Job) -> Result:
        with state.changing(job, "Erasing, and waiting for each door to confirm") as site:
            member = member_with(site, person_id)
            state.captured.pop(person_id, None)
            outcome = remove_person(site, member, CONFIRM_SECONDS)
        if outcome is None:
            return Result(f"{member.name} is erased.")
        done = f"{member.name} is erased, and no door lets them in."
        return pushed(outcome, done, f"{member.name} is erased here, but may still get in at")

    return run("Removing a person", url_for(".listing"), work)
