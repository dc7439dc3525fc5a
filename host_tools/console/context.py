"""What the pages share: the site, the running jobs, and the latest word from the doors."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, redirect, url_for
from werkzeug import Response

from host_tools.console.collector import Collector
from host_tools.console.jobs import Job, Jobs, Result
from host_tools.site.portraits import Portrait
from host_tools.site.store import Site, open_site

_QUICK_SECONDS = 1.0


@dataclass(frozen=True)
class Console:
    folder: Path
    collector: Collector
    jobs: Jobs = field(default_factory=Jobs)
    captured: dict[str, list[Portrait]] = field(default_factory=dict)
    """By person's id: faces from a door, which wait in memory to be confirmed."""

    @contextmanager
    def changing(self, job: Job, step: str) -> Iterator[Site]:
        """The site, held as a command holds it: only while it is being changed."""
        job.begin("Waiting for other work on the site to finish")
        with open_site(self.folder, exclusive=True) as site:
            job.begin(step)
            yield site


def console() -> Console:
    found: Console = current_app.extensions["macegate"]
    return found


def reading() -> AbstractContextManager[Site]:
    return open_site(console().folder)


def run(title: str, page: str, work: Callable[[Console, Job], Result]) -> Response:
    """Start a job. The browser sees its progress, unless it is quick, and then ``page``."""
    state, job = console(), Job(title, page)
    state.jobs.start(job, lambda job: work(state, job))
    job.ended.wait(_QUICK_SECONDS)
    return redirect(url_for("progress.show", job_id=job.id), 303)
