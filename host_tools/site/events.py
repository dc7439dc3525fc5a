"""The audit records that the host has collected from its doors."""

from collections.abc import Iterator
from dataclasses import dataclass

from host_tools.site.store import Site


@dataclass(frozen=True)
class Event:
    id: str
    door: str
    time: str
    decision: str | None
    person: str | None
    person_id: str | None
    reason: str
    score: float | None
    liveness: str | None
    lost: int


def find_events(site: Site, *, person_id: str | None = None) -> Iterator[Event]:
    query = """
        SELECT id, door, time, decision, person, person_id, reason, score, liveness, lost
        FROM events WHERE :person IS NULL OR person_id = :person ORDER BY time, number"""
    return (Event(*row) for row in site.db.execute(query, {"person": person_id}))
