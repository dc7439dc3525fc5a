"""Each decision's record, kept on disk until the host has acknowledged it."""

import secrets
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edge.link.messages import Ack, Backlog, Decision, Record

MAX_RECORDS = 100_000
_BATCH_BYTES = 60_000
_FORMAT = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE log (id TEXT NOT NULL);
CREATE TABLE records (seq INTEGER PRIMARY KEY AUTOINCREMENT, decision BLOB NOT NULL);
PRAGMA user_version = {_FORMAT};
"""


class Outbox:
    """While the disk fails, records wait in memory, and ``problem`` says so."""

    def __init__(self, path: Path, limit: int = MAX_RECORDS) -> None:
        self._path, self._limit = path, limit
        self._unsaved: deque[bytes] = deque(maxlen=limit)
        self._dropped = 0
        self.problem: str | None = None

    def add(self, decision: Decision) -> None:
        self._dropped += len(self._unsaved) == self._limit
        self._unsaved.append(decision.to_json())
        self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        try:
            with self._transaction() as db:
                # Dropped records use up their numbers, so that the host can count the gap.
                last = db.execute("SELECT max(seq) FROM sqlite_sequence").fetchone()[0] or 0
                rows = list(enumerate(self._unsaved, last + self._dropped + 1))
                db.executemany("INSERT INTO records VALUES (?, ?)", rows)
                db.execute("DELETE FROM records WHERE seq <= ?", (rows[-1][0] - self._limit,))
        except (OSError, sqlite3.Error) as error:
            self._report(error)
        else:
            self._unsaved.clear()
            self._dropped, self.problem = 0, None

    def answer(self, ack: Ack) -> Backlog | None:
        """Forget what the host holds, and give it the next records. None if the disk fails."""
        self.save()
        records, size = [], 0
        try:
            with self._transaction() as db:
                (log,) = db.execute("SELECT id FROM log").fetchone()
                if ack.log == log:
                    db.execute("DELETE FROM records WHERE seq <= ?", (ack.seq,))
                for seq, decision in db.execute("SELECT * FROM records ORDER BY seq"):
                    if (size := size + len(decision) + 40) > _BATCH_BYTES:
                        break
                    records.append(Record(seq=seq, decision=Decision.parse(decision, "A record")))
        except (OSError, sqlite3.Error) as error:
            self._report(error)
            return None
        if not self._unsaved:
            self.problem = None
        return Backlog(format=1, log=log, request=ack.request, records=tuple(records))

    def _report(self, error: Exception) -> None:
        cause = getattr(error, "strerror", None) or error
        self.problem = (
            f"The audit log cannot be written ({cause}); free or replace the door's disk."
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)
        with closing(sqlite3.connect(self._path, timeout=0.2)) as db, db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found == 0:
                db.executescript(_SCHEMA)
                db.execute("INSERT INTO log VALUES (?)", (secrets.token_hex(8),))
            elif found != _FORMAT:
                raise sqlite3.DatabaseError(f"its format, {found}, is from a later release")
            yield db
