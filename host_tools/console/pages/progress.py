"""A job's page, which gives way to its result."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from host_tools.console.context import console

pages = Blueprint("progress", __name__)


@pages.get("/jobs/<job_id>")
def show(job_id: str) -> ResponseReturnValue:
    if (job := console().jobs.get(job_id)) is None:
        return redirect(url_for("doors.overview"))
    if job.result is None:
        return render_template("progress.html", job=job)
    job.seen = True
    return redirect(f"{job.result.page or job.page}?done={job.id}")
