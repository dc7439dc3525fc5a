"""Keep collecting audit records as the doors make them, through any outage."""

import logging
import math
import time
from collections.abc import Iterator

from edge.errors import MacegateError
from host_tools.fleet.audit import collect
from host_tools.fleet.connection import Fleet, connect
from host_tools.site.store import Site

log = logging.getLogger(__name__)
_POLL_SECONDS = 30.0
_RETRY_SECONDS = 2.0


def follow(site: Site, timeout: float) -> Iterator[Fleet | MacegateError]:
    """Yields without end: the fleet, several times a second, or why the broker is out of reach."""
    logged = None
    while True:
        try:
            with connect(site, audit=True) as fleet:
                logged = None
                yield from _while_connected(fleet, timeout)
        except MacegateError as error:
            if logged != str(error):
                logged = str(error)
                log.warning("Waiting for the broker. %s", error)
            yield error
        time.sleep(_RETRY_SECONDS)


def _while_connected(fleet: Fleet, timeout: float) -> Iterator[Fleet]:
    """Ask a door when it has news, and all of them now and then, in case that news was missed."""
    polled = -math.inf
    while fleet.link.problem is None:
        list(fleet.receive(0.2))
        if poll := time.monotonic() - polled > _POLL_SECONDS:
            polled = time.monotonic()
            fleet.reload_doors()
        if poll or fleet.news:
            doors, fleet.news = set(fleet.doors) if poll else fleet.news, set()
            collect(fleet, doors, timeout)
        yield fleet
