"""The console's one lasting connection: it collects audit records and hears how the doors are."""

import logging
import math
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from edge.errors import MacegateError
from host_tools.fleet.doors import all_doors
from host_tools.fleet.follow import follow
from host_tools.fleet.status import DoorReport, report
from host_tools.site import bundles
from host_tools.site.events import expire
from host_tools.site.settings import settings_of
from host_tools.site.store import Site, open_site

log = logging.getLogger(__name__)
_ANSWER_SECONDS = 5.0
_LOOK_SECONDS = 0.5
_EXPIRE_SECONDS = 3600.0


@dataclass(frozen=True)
class Heard:
    doors: Mapping[str, DoorReport] = field(default_factory=dict)
    """Empty while the broker is out of reach: old news would pass for health."""
    problem: str | None = None


class Collector:
    """It holds no lock on the site, and no transaction between two messages."""

    def __init__(self, folder: Path) -> None:
        self.heard = Heard()
        self._folder, self._stop = folder, threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(1)  # it may be waiting on the broker, and loses nothing if cut off

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                with open_site(self._folder) as site:
                    self._follow(site)
            except MacegateError as error:
                self._fail(str(error))
            except Exception:  # whatever it was, the records must go on being collected
                log.exception("Collecting events failed.")
                self._fail("Collecting events failed; the console's terminal says why.")

    def _fail(self, problem: str) -> None:
        self.heard = Heard(problem=problem)
        self._stop.wait(_ANSWER_SECONDS)

    def _follow(self, site: Site) -> None:
        """Ends when the doors or the broker change: connecting anew fetches each door's status."""
        began_with, looked, expired = _whom_to_hear(site), -math.inf, -math.inf
        for fleet in follow(site, _ANSWER_SECONDS):
            if (now := time.monotonic()) - looked < _LOOK_SECONDS:
                continue
            looked = now
            if self._stop.is_set() or _whom_to_hear(site) != began_with:
                return
            if isinstance(fleet, MacegateError):
                self.heard = Heard(problem=str(fleet))
            else:
                version = bundles.newest_version(site)
                self.heard = Heard({door.id: door for door in report(fleet, version)})
            if now - expired > _EXPIRE_SECONDS:
                expired = now
                expire(site, settings_of(site).keep_days, datetime.now(UTC))


def _whom_to_hear(site: Site) -> object:
    return settings_of(site).broker, [(door.id, door.public_key) for door in all_doors(site)]
