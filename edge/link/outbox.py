"""Each decision's record, kept on disk until the host has acknowledged it."""

import contextlib
import secrets
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from edge.errors import MacegateError
from edge.link.messages import Ack, Backlog, Entry, Record

MAX_RECORDS = 100_000
_BATCH_BYTES = 60_000
_FORMAT = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE log (id TEXT NOT NULL);
CREATE TABLE records (seq INTEGER PRIMARY KEY AUTOINCREMENT, decision BLOB NOT NULL);
PRAGMA user_version = {_FORMAT};
"""
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
)
"""SQLite has no checksums, so a flipped bit may also show as a missing column or a clash."""


class _Spool:
    """Records that the disk has not taken: a log of its own, which the host can collect too."""

    def __init__(self, limit: int) -> None:
        self.log = secrets.token_hex(8)
        self.records: deque[tuple[int, bytes]] = deque(maxlen=limit)
        self._last = self._acked = 0

    def add(self, decision: bytes) -> None:
        self._last += 1
        self.records.append((self._last, decision))

    def forget(self, up_to: int) -> None:
        self._acked = max(self._acked, min(up_to, self._last))
        while self.records and self.records[0][0] <= up_to:
            self.records.popleft()

    @property
    def dropped(self) -> int:
        return self._last - self._acked - len(self.records)


class Outbox:
    """While the disk fails, records wait in memory, and ``problems`` says so."""

    def __init__(self, path: Path, limit: int = MAX_RECORDS) -> None:
        self._path, self._limit = path, limit
        self._spool = _Spool(limit)
        self._acked: tuple[str, int] = "", 0
        """The disk's log and how much of it the host holds, even if the disk will not delete."""
        self._disk_problem: str | None = None
        self._damage: str | None = None

    @property
    def problems(self) -> list[str]:
        return [problem for problem in (self._disk_problem, self._damage) if problem]

    def add(self, decision: Entry) -> None:
        self._spool.add(decision.to_json())
        self.save()

    def save(self) -> None:
        """Write what waits in memory. After a fault, also find out whether the disk has mended."""
        if not (self._spool.records or self._disk_problem):
            return
        with self._noting_faults():
            with self._transaction() as db:
                # Dropped records use up their numbers, so that the host can count the gap.
                last = db.execute("SELECT max(seq) FROM sqlite_sequence").fetchone()[0] or 0
                last += self._spool.dropped
                rows = [(seq, text) for seq, (_, text) in enumerate(self._spool.records, last + 1)]
                db.execute(f"PRAGMA user_version = {_FORMAT}")  # a write, even with no rows
                db.executemany("INSERT INTO records VALUES (?, ?)", rows)
                db.execute("DELETE FROM records WHERE seq <= ?", (last + len(rows) - self._limit,))
            self._spool, self._disk_problem = _Spool(self._limit), None

    def answer(self, ack: Ack) -> Backlog:
        """Forget what the host holds, and give it the next records: the disk's, then memory's."""
        if ack.log == self._spool.log:
            self._spool.forget(ack.seq)
        log, records = self._next_on_disk(ack)
        if not records:
            log, records = self._spool.log, _batch(self._spool.records)
        return Backlog(format=1, log=log, request=ack.request, records=records)

    def _next_on_disk(self, ack: Ack) -> tuple[str, tuple[Record, ...]]:
        log, records = "", tuple[Record, ...]()
        with self._noting_faults(), self._transaction() as db:
            log = db.execute("SELECT CAST(id AS BLOB) FROM log").fetchone()[0].decode()
            if ack.log == log:
                self._acked = log, ack.seq
            held = (self._acked[1] if self._acked[0] == log else 0,)
            records = _batch(db.execute("SELECT * FROM records WHERE seq > ? ORDER BY seq", held))
            db.execute("DELETE FROM records WHERE seq <= ?", held)
        return log, records

    @contextlib.contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            self._disk_problem = (
                f"The audit log cannot be written ({cause}), so a restart would lose new records; "
                "run `macegate events`, and free or replace the door's disk."
            )
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self._set_aside()
        except (AttributeError, TypeError, ValueError):  # a row, or an error's text, is garbled
            self._set_aside()

    def _set_aside(self) -> None:
        with contextlib.suppress(OSError):
            kept = self._path.replace(self._path.with_suffix(".damaged"))
            self._damage = (
                f"The audit log was damaged, and its records are left in {kept.name}; "
                "check the door's disk, and restart the door to clear this."
            )

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)
        with contextlib.closing(sqlite3.connect(self._path, timeout=0.2)) as db, db:
            # EXTRA: a power cut just after the unlock must not roll the record back.
            db.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;")
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found == 0:
                db.executescript(_SCHEMA)
                db.execute("INSERT INTO log VALUES (?)", (secrets.token_hex(8),))
            elif found == _FORMAT:
                db.execute("BEGIN")
            else:
                raise sqlite3.DatabaseError(f"its format, {found}, is from a later release")
            yield db


def _batch(rows: Iterable[tuple[int, bytes]]) -> tuple[Record, ...]:
    """As many as fit in one message. One that has rotted is left out, and counts as a gap."""
    records, size = [], 0
    for seq, text in rows:
        with contextlib.suppress(MacegateError):
            record = Record(seq=seq, decision=Entry.parse(text, "A record"))
            if (size := size + len(text) + 40) > _BATCH_BYTES:
                break
            records.append(record)
    return tuple(records)
