"""The console's password. The site keeps only its scrypt hash."""

import secrets
import unicodedata
from pathlib import Path

from werkzeug.security import check_password_hash, generate_password_hash

from edge.errors import MacegateError
from edge.files import write_private
from host_tools.site.store import Site

SHORTEST, _LONGEST = 10, 200
_STORED = "console_password"


def _one_spelling(typed: str) -> str:
    """Keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFC", typed)


def stored_hash(site: Site) -> str | None:
    return found.decode() if (found := site.file(_STORED)) else None


def choose(site: Site, password: str) -> None:
    if not SHORTEST <= len(password) <= _LONGEST:
        raise MacegateError(
            f"The console's password has {SHORTEST} to {_LONGEST} characters; choose another."
        )
    site.put_files({_STORED: generate_password_hash(_one_spelling(password)).encode()})


def invent(site: Site, folder: Path) -> Path:
    """For when nobody is there to choose one. Gives the private file that holds it."""
    password, path = secrets.token_urlsafe(15), folder / "console-password"
    write_private(path, f"{password}\n".encode())
    choose(site, password)
    return path


def matches(stored: str, typed: str) -> bool:
    return check_password_hash(stored, _one_spelling(typed))
