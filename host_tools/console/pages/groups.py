"""Groups: which doors their members may use, and when."""

from dataclasses import replace

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from edge.access.hours import parse_hours
from edge.errors import MacegateError
from host_tools.console.context import Console, reading, run
from host_tools.console.jobs import Job, Result
from host_tools.console.pages.frame import render
from host_tools.site import groups
from host_tools.site.groups import Group

pages = Blueprint("groups", __name__)
# A group is named in the query, as a name can hold a slash.
_NEW = Group("", (), "Mon-Fri 08:00-18:00")


@pages.get("/groups")
def listing() -> ResponseReturnValue:
    with reading() as site:
        return render(site, "groups.html", groups=groups.all_groups(site))


@pages.get("/group")
def form() -> ResponseReturnValue:
    with reading() as site:
        old = request.args.get("name")
        group = groups.find_group(site, old) if old else _NEW
        return render(site, "group.html", old=old, group=group)


@pages.post("/group")
def save() -> ResponseReturnValue:
    old, doors = request.args.get("name"), tuple(request.form.getlist("doors"))
    typed = Group(request.form["name"], doors, request.form["hours"])
    try:
        groups.group_name(typed.name)
        parse_hours(typed.hours)
        if bool(doors) == ("every_door" in request.form):
            raise MacegateError("Tick either the group's doors, or every door.")
    except MacegateError as error:
        shown = replace(typed, doors=None) if "every_door" in request.form else typed
        with reading() as site:
            page = render(
                site, "group.html", old=old, group=shown, result=Result(str(error), "bad")
            )
        return page, 400

    def work(state: Console, job: Job) -> Result:
        rules = typed.name, doors or None, typed.hours
        with state.changing(job, "Saving") as site:
            if old:
                saved = groups.edit_group(site, groups.find_group(site, old), *rules)
            else:
                saved = groups.add_group(site, *rules)
        return Result(f"Saved {saved.name}: {saved.hours}.")

    return run("Saving a group", url_for(".listing"), work)


@pages.post("/group/remove")
def remove() -> ResponseReturnValue:
    name = request.args["name"]

    def work(state: Console, job: Job) -> Result:
        with state.changing(job, "Removing") as site:
            groups.remove_group(site, groups.find_group(site, name))
        return Result(f"The group {name} is removed.")

    return run("Removing a group", url_for(".listing"), work)
