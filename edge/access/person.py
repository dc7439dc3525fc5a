"""What a door knows of someone, apart from their face. Every default means no limit."""

import unicodedata
from datetime import date
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import Field

from edge.access.hours import Hours
from edge.errors import MacegateError
from edge.schema import Schema

_TYPED = str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2010\u2011\u2013\u2014", "'''\"\"----")

Card = Annotated[str, Field(pattern=r"^[!-~]([ -~]{0,62}[!-~])?$")]
"""Text, exactly as the controller sends it: 007 and 7 are two cards."""


class Grant(Schema):
    """What one group gives its members."""

    doors: tuple[str, ...] | None = None
    """By id; None is every door."""
    hours: Hours | None = None
    """None is at any time."""


class Person(Schema):
    id: str
    name: str
    card: Card | None = Field(default=None, repr=False)
    grants: tuple[Grant, ...] = (Grant(),)
    """Any one of them lets the person in. With none, no door does."""
    timezone: str = Field(default="UTC", pattern=r"^[A-Za-z0-9_+/-]{1,64}$")
    """The site's, by its IANA name. Hours and days are read in it."""
    first_day: date | None = None
    last_day: date | None = None
    """Both days count, from midnight to midnight."""
    suspended: bool = False


def folded(name: str) -> str:
    """The same for one name, whatever its letter case, spacing, Unicode form and apostrophe."""
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold().translate(_TYPED)


def timezone_named(text: str) -> str:
    """The IANA name that was typed, in any letter case."""
    wanted = text.strip().replace(" ", "_").lower()
    # Debian lists `localtime`, which would mean another zone on each machine.
    for name in available_timezones() - {"localtime"}:
        if name.lower() == wanted:
            return name
    raise MacegateError(f"{text[:64]!r} is no time zone; give a name such as Europe/London.")
