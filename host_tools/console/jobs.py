"""Work that may be slow, or may have to wait for another command, runs beside the pages."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from edge.errors import MacegateError

log = logging.getLogger(__name__)
T = TypeVar("T")
_AT_ONCE = 8
_REMEMBERED = 50


@dataclass(frozen=True)
class Result:
    text: str
    tone: Literal["good", "warn", "bad"] = "good"
    notes: Sequence[str] = ()
    page: str | None = None
    """Where to show it, if not on the job's own ``page``."""


@dataclass
class Job:
    title: str
    page: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    step: str = "Starting"
    share: float | None = None
    """Of this step, from 0 to 1, if that is known."""
    result: Result | None = None
    seen: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def begin(self, step: str) -> None:
        self.step, self.share = step, None

    def through(self, step: str, items: Sequence[T]) -> Iterator[T]:
        """Yields ``items``, and shows how far it has got."""
        for done, item in enumerate(items):
            self.step, self.share = f"{step}: {done + 1} of {len(items)}", done / len(items)
            yield item
        self.begin(step)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def running(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.result is None]

    def unseen_trouble(self) -> list[Job]:
        """Those that went wrong after their page had been left."""
        jobs = list(self._jobs.values())
        return [job for job in jobs if job.result and job.result.tone != "good" and not job.seen]

    def start(self, job: Job, work: Callable[[Job], Result]) -> None:
        with self._lock:
            if len(self.running()) >= _AT_ONCE:
                raise MacegateError("Earlier changes are still waiting; try again when they end.")
            for old in [old for old in self._jobs.values() if old.result][:-_REMEMBERED]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
        threading.Thread(target=_run, args=(job, work), daemon=True).start()


def _run(job: Job, work: Callable[[Job], Result]) -> None:
    try:
        job.result = work(job)
    except MacegateError as error:
        job.result = Result(str(error), "bad")
    except Exception:  # or its page would wait for ever
        log.exception("The console's work failed.")
        job.result = Result("That failed unexpectedly; the console's terminal says why.", "bad")
    job.ended.set()
