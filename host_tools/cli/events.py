"""``events``."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from edge.files import write_private
from host_tools.cli import options
from host_tools.cli.output import emit, note, say, table
from host_tools.words import count

if TYPE_CHECKING:
    from host_tools.site.events import Event
    from host_tools.site.store import Site

_TABLE_ROWS = 200
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class _Decided(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"


def events(
    context: typer.Context,
    door: Annotated[str | None, typer.Option(metavar="ID", help="Only this door's.")] = None,
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="All or part of a name.")
    ] = None,
    decision: Annotated[_Decided | None, typer.Option(help="Only these.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="30m, 12h, 7d, or 2030-01-31T08:00.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until Ctrl-C.")] = False,
    csv_file: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Export, for a spreadsheet.")
    ] = None,
    timeout: options.Timeout = 10,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON for each.")] = False,
) -> None:
    """Collect the doors' decisions, and explain each. Example: macegate events --since 7d"""
    from host_tools.fleet.follow import follow as keep_collecting
    from host_tools.site.events import find_events, ids_called, last_number
    from host_tools.site.store import open_site

    if follow and csv_file:
        raise MacegateError("--csv exports once; leave out --follow.")
    start, new = _moment(since) if since else None, range(0)
    ends_quietly = [KeyboardInterrupt] if follow else []
    with open_site(context.obj) as site, contextlib.suppress(*ends_quietly):
        for _ in (keep_collecting if follow else _collect_once)(site, timeout):
            if new.stop > last_number(site):
                continue
            _expire(site)
            new = range(new.stop, max(new.stop, last_number(site) + 1))
            found = list(find_events(site, door=door, decision=decision, since=start, numbers=new))
            if person:
                ids = ids_called(site, person)
                found = [event for event in found if event.person_id in ids or event.lost]
            _put_out(found, csv_file, as_json=as_json, as_table=not follow)


def _moment(text: str) -> datetime:
    """A time with no zone is local."""
    try:
        if ago := re.fullmatch(r"(\d+)([smhdw])", text):
            return datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise MacegateError(f"--since {text!r} is no time; give 12h, 7d or 2030-01-31.") from None


def _collect_once(site: "Site", timeout: float) -> Iterator[None]:
    from host_tools.fleet.audit import collect
    from host_tools.fleet.connection import connect
    from host_tools.fleet.doors import all_doors

    try:
        if all_doors(site):
            with connect(site, audit=True) as fleet:
                if missed := collect(fleet, fleet.doors, timeout):
                    note(f"No answer from {', '.join(missed)}; any newer events are waiting there.")
    except MacegateError as error:
        note(f"These are only the events collected earlier. {error}")
    yield


def _expire(site: "Site") -> None:
    from host_tools.site.events import expire
    from host_tools.site.settings import settings_of

    expire(site, settings_of(site).keep_days, datetime.now(UTC))


def _put_out(
    found: Sequence["Event"], csv_file: Path | None, *, as_json: bool, as_table: bool
) -> None:
    from host_tools.site.events import RECORD_FIELDS
    from host_tools.site.sheets import csv_bytes

    if csv_file:
        rows = [tuple(event.record().values()) for event in found]
        write_private(csv_file, csv_bytes([RECORD_FIELDS, *rows]))
        note(f"Wrote {count(len(found), 'event')} to {csv_file}.")
    if as_json:
        for event in found:
            emit(event.record())
    elif not as_table:
        for event in found:
            say("  ".join(str(cell) for cell in _row(event) if cell is not None))
    elif not csv_file:
        headers = "Time", "Door", "Decision", "Person", "Reason", "Score", "Liveness", "Why"
        table(headers, map(_row, shown := found[-_TABLE_ROWS:]))
        if len(found) > len(shown):
            note(f"These are the last {len(shown)} of {len(found)}; --csv or --json gives all.")
        for reason, remedy in {event.reason: event.explanation.remedy for event in shown}.items():
            if remedy:
                note(f"{reason}: {remedy}")


def _row(event: "Event") -> tuple[object, ...]:
    time = datetime.fromisoformat(event.time).astimezone().strftime("%Y-%m-%d %H:%M:%S")
    facts = event.door, event.decision, event.who, event.reason, event.score, event.liveness
    return time, *facts, event.explanation.why
