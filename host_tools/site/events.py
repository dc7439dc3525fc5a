"""The audit records that the host has collected from its doors."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta

from edge.link.messages import Backlog, Decision
from host_tools.site.names import name_key
from host_tools.site.store import Site

_COLUMNS = "id, door, time, collected, decision, person, person_id, reason, score, liveness, lost"


@dataclass(frozen=True)
class Event:
    id: str
    door: str
    time: str
    """By the door's clock, which may be wrong."""
    collected: str
    """By the host's."""
    decision: str | None = None
    person: str | None = None
    person_id: str | None = None
    reason: str = "records_lost"
    score: float | None = None
    liveness: str | None = None
    lost: int = 0
    """Above 0, this is no decision: it counts the records that are missing just before ``time``."""


def _stamp(time: datetime) -> str:
    """Text that sorts as the times do."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _event(door: str, said: Decision, now: datetime) -> Event:
    kept = said.model_dump(
        mode="json", include={"decision", "person", "person_id", "reason", "score", "liveness"}
    )
    return Event(said.id, door, _stamp(said.time), _stamp(now), **kept)


def store_backlog(site: Site, door: str, backlog: Backlog, now: datetime) -> None:
    """Keep each record once, however often it comes, and count those that never will."""
    if not backlog.records:
        return
    with site.db:
        site.db.execute("INSERT OR IGNORE INTO audit_logs VALUES (?, ?, 0)", (door, backlog.log))
        query = "SELECT seq FROM audit_logs WHERE door = ? AND log = ?"
        (held,) = site.db.execute(query, (door, backlog.log)).fetchone()
        events = []
        for record in backlog.records:
            event = _event(door, record.decision, now)
            if (lost := record.seq - held - 1) > 0:
                events.append(Event(f"gap-{event.id}", door, event.time, _stamp(now), lost=lost))
            events.append(event)
            held = max(held, record.seq)
        insert = f"INSERT OR IGNORE INTO events ({_COLUMNS}) VALUES ({', '.join('?' * 11)})"  # noqa: S608
        site.db.executemany(insert, map(astuple, events))
        site.db.execute("REPLACE INTO audit_logs VALUES (?, ?, ?)", (door, backlog.log, held))


def expire(site: Site, keep_days: int, now: datetime) -> None:
    """Age counts from collection, so that a door with a wrong clock loses and hoards nothing."""
    with site.db:
        oldest = _stamp(now - timedelta(days=keep_days))
        site.db.execute("DELETE FROM events WHERE collected < ?", (oldest,))


def last_number(site: Site) -> int:
    """Events are numbered as they are stored."""
    return int(site.db.execute("SELECT max(number) FROM events").fetchone()[0] or 0)


def lost_records(site: Site, door: str) -> int:
    query = "SELECT total(lost) FROM events WHERE lost > 0 AND door = ?"
    return int(site.db.execute(query, (door,)).fetchone()[0])


def ids_called(site: Site, name_or_id: str) -> set[str]:
    """Everyone who has this name, or had it in an event: the removed and renamed are found too."""
    query = """
        SELECT id, name FROM people
        UNION SELECT person_id, person FROM events WHERE person IS NOT NULL"""
    wanted = name_key(name_or_id)
    return {name_or_id} | {i for i, name in site.db.execute(query) if name.casefold() == wanted}


def find_events(
    site: Site,
    *,
    person_id: str | None = None,
    door: str | None = None,
    decision: str | None = None,
    since: datetime | None = None,
    numbers: range = range(2**62),
) -> Iterator[Event]:
    """Oldest first. Gaps show under either decision, as the lost records may have matched."""
    query = f"""
        SELECT {_COLUMNS} FROM events
        WHERE number >= :start AND number < :stop AND time >= :since
            AND (:door IS NULL OR door = :door COLLATE NOCASE)
            AND (:person IS NULL OR person_id = :person)
            AND (:decision IS NULL OR decision = :decision OR lost > 0)
        ORDER BY time, number"""  # noqa: S608  (no user's text is in it)
    values = {
        "start": numbers.start,
        "stop": numbers.stop,
        "since": _stamp(since) if since else "",
        "door": door,
        "person": person_id,
        "decision": decision,
    }
    # Fetched at once: an open cursor would keep every other command from writing.
    return (Event(*row) for row in site.db.execute(query, values).fetchall())
