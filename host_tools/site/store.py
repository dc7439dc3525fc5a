"""The site store: one private SQLite file."""

import fcntl
import logging
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from importlib import resources
from pathlib import Path

from edge.errors import MacegateError
from edge.files import write_private

log = logging.getLogger(__name__)
FORMAT = 1
STORE = "site.db"


class Site:
    """Write inside ``with site.db:``, so that a change is stored whole or not at all."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def file(self, name: str) -> bytes | None:
        row = self.db.execute("SELECT content FROM files WHERE name = ?", (name,)).fetchone()
        return None if row is None else bytes(row[0])

    def put_files(self, files: Mapping[str, bytes | None]) -> None:
        """Store each; None deletes."""
        with self.db:
            self.db.executemany("DELETE FROM files WHERE name = ?", [(name,) for name in files])
            kept = [item for item in files.items() if item[1] is not None]
            self.db.executemany("INSERT INTO files VALUES (?, ?)", kept)


def create_site(folder: Path, files: Mapping[str, bytes | None]) -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((resources.files(__package__) / "schema.sql").read_text())
        Site(db).put_files(files)
        create_store(folder, db.serialize())


def create_store(folder: Path, content: bytes) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with _alone(folder):
        if (folder / STORE).exists():
            raise MacegateError(
                f"{folder} is a site already; change it with `macegate set`, "
                "or name another folder with --site."
            )
        (folder / f"{STORE}-journal").unlink(missing_ok=True)  # an earlier store's would corrupt it
        write_private(folder / STORE, content)


@contextmanager
def open_site(folder: Path, *, exclusive: bool = False) -> Iterator[Site]:
    """``exclusive`` waits for, and then holds off, every other command that changes the site."""
    if not (folder / STORE).is_file():
        raise MacegateError(
            f"{folder} is not a site; run `macegate init`, or name one with --site."
        )
    try:
        with ExitStack() as stack:
            if exclusive:
                stack.enter_context(_alone(folder))
            db = stack.enter_context(closing(sqlite3.connect(folder / STORE, timeout=60)))
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise MacegateError(f"{folder} is from a later release; upgrade Macegate.")
            # secure_delete overwrites what is deleted, so an erased face is gone from the file.
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
            yield Site(db)
    except sqlite3.DatabaseError as error:
        raise MacegateError(
            f"{folder / STORE} cannot be used ({error}); "
            "check the disk's space and rights, or `macegate restore` a backup."
        ) from error


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning("Waiting for another macegate command to finish with this site.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
