"""Keep collecting audit records as the doors make them, through any outage."""

import logging
import time
from collections.abc import Iterator

from edge.errors import MacegateError
from host_tools.fleet.audit import collect
from host_tools.fleet.connection import Fleet, connect
from host_tools.site.store import Site

log = logging.getLogger(__name__)
_POLL_SECONDS = 10.0
_RETRY_SECONDS = 2.0


def follow(site: Site, timeout: float) -> Iterator[None]:
    """Yields, without end, whenever there may be new events in the store."""
    logged = None
    while True:
        try:
            with connect(site, audit=True) as fleet:
                logged = None
                while fleet.link.problem is None:
                    fleet.reload_doors()
                    collect(fleet, timeout)
                    yield
                    _wait_for_news(fleet)
        except MacegateError as error:
            if logged != str(error):
                logged = str(error)
                log.warning("Waiting for the broker. %s", error)
        yield
        time.sleep(_RETRY_SECONDS)


def _wait_for_news(fleet: Fleet) -> None:
    deadline = time.monotonic() + _POLL_SECONDS
    while not fleet.news and fleet.link.problem is None and time.monotonic() < deadline:
        list(fleet.receive(0.2))
    fleet.news = False
