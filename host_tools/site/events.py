"""The audit records that the host has collected from its doors."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, astuple, dataclass, fields
from datetime import UTC, datetime, timedelta

from edge.access.person import folded
from edge.access.reasons import Explanation, explain
from edge.link.messages import Backlog, Decision
from host_tools.site.names import name_key
from host_tools.site.people import known_as
from host_tools.site.store import Site
from host_tools.words import count

_MOMENT = "min(time, collected)"
"""Nothing happens after it is collected, whatever a door's clock says."""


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
    """Also in a reject, if they were recognised or their card was shown."""
    person_id: str | None = None
    reason: str = "records_lost"
    score: float | None = None
    liveness: str | None = None
    request_id: str | None = None
    """Of the claim, if a card was shown."""
    operator: str | None = None
    """Who ordered an open or a capture."""
    lost: int = 0
    """Above 0, this is no decision: it counts the records that are missing just before ``time``."""

    @property
    def who(self) -> str | None:
        """A refused card may have been in someone else's hand."""
        if self.person and self.request_id and self.decision == "reject":
            return f"card of {self.person}"
        return self.person or (f"ordered by {self.operator}" if self.operator else None)

    @property
    def explanation(self) -> Explanation:
        if self.lost:
            return Explanation(
                f"{count(self.lost, 'record')} lost: the door had no room to keep more.",
                "Leave `macegate console` running, or run `macegate events` more often.",
            )
        return explain(self.reason)

    def record(self) -> dict[str, object]:
        """For JSON and CSV."""
        return asdict(self) | self.explanation._asdict()


_FIELDS = tuple(field.name for field in fields(Event))
_COLUMNS = ", ".join(_FIELDS)
RECORD_FIELDS = _FIELDS + Explanation._fields


def _stamp(time: datetime) -> str:
    """Text that sorts as the times do."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _event(door: str, said: Decision, now: datetime) -> Event:
    kept = said.model_dump(mode="json", include=set(_FIELDS) - {"id", "door", "time"})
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
        insert = (
            f"INSERT OR IGNORE INTO events ({_COLUMNS}) VALUES ({', '.join('?' * len(_FIELDS))})"  # noqa: S608
        )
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
    """Everyone who has this name, or had it in an event: the removed and renamed are found too.

    If nobody has, it is a staff number, or else everyone whose name holds it.
    """
    query = """
        SELECT id, name FROM people
        UNION SELECT DISTINCT person_id, person FROM events WHERE person IS NOT NULL"""
    wanted = name_key(name_or_id)
    names = [(person_id, folded(name)) for person_id, name in site.db.execute(query)]
    exact = {person_id for person_id, name in names if name == wanted}
    if not exact and (member := known_as(site, name_or_id)):
        return {member.id}
    return {name_or_id} | (exact or {i for i, name in names if wanted in name})


def find_events(
    site: Site,
    *,
    person_id: str | None = None,
    door: str | None = None,
    decision: str | None = None,
    since: datetime | None = None,
    numbers: range = range(2**62),
) -> Iterator[Event]:
    """Oldest first."""
    where, values = _narrowed(None if person_id is None else [person_id], door, decision)
    query = f"""
        SELECT {_COLUMNS} FROM events
        WHERE {where} AND number >= :start AND number < :stop AND time >= :since
        ORDER BY time, number"""  # noqa: S608  (no user's text is in it)
    values |= {"start": numbers.start, "stop": numbers.stop}
    values["since"] = _stamp(since) if since else ""
    # Fetched at once: an open cursor would keep every other command from writing.
    return (Event(*row) for row in site.db.execute(query, values).fetchall())


def latest_events(
    site: Site,
    most: int,
    *,
    people: Collection[str] | None = None,
    door: str | None = None,
    decision: str | None = None,
    before: str | None = None,
) -> list[Event]:
    """One page, newest first. ``before`` is the id of the last event of the page ahead of it."""
    where, values = _narrowed(people, door, decision)
    if before:
        edge = f"SELECT {_MOMENT}, number FROM events WHERE id = ?"  # noqa: S608
        values["moment"], values["number"] = site.db.execute(edge, (before,)).fetchone() or ("", 0)
        where += f" AND {_MOMENT} <= :moment AND ({_MOMENT} < :moment OR number < :number)"
    query = f"""
        SELECT {_COLUMNS} FROM events WHERE {where}
        ORDER BY {_MOMENT} DESC, number DESC LIMIT :most"""  # noqa: S608  (no user's text is in it)
    return [Event(*row) for row in site.db.execute(query, values | {"most": most}).fetchall()]


def _narrowed(
    people: Collection[str] | None, door: str | None, decision: str | None
) -> tuple[str, dict[str, object]]:
    """Gaps show under either decision, as the lost records may have matched."""
    # A plus keeps SQLite off an index: for a crowd, it is quicker to read in the order of time.
    person = "+person_id" if len(people or ()) > 100 else "person_id"
    clauses = {
        f"{person} IN (SELECT value FROM json_each(:people))": people,  # noqa: S608
        "door = :door COLLATE NOCASE": door,
        "(decision = :decision OR lost > 0)": decision,
    }
    where = " AND ".join(clause for clause, value in clauses.items() if value is not None) or "1"
    return where, {"people": json.dumps(list(people or ())), "door": door, "decision": decision}
