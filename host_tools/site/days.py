"""Dates, as offices spell them."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum

from edge.errors import MacegateError

_NUMBERS = re.compile(r"(\d{1,4})[-./ ]+(\d{1,2})[-./ ]+(\d{1,4})\.?(?:[T, ]+\d{1,2}:\d\d.*)?")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FIRST_YEAR = 1950


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


def _in_words(text: str) -> date | None:
    """Read against two defaults, so that a missing day, month or year shows."""
    from dateutil.parser import parse

    if len(text) > 60 or not re.search(_MONTH, text, re.IGNORECASE):
        return None
    if not re.search(r"\d{4}|\d\d?[-/ ][^\W\d]+[-/ ]\d\d", text):
        return None
    with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
        defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        one, other = (parse(text, default=default, dayfirst=True).date() for default in defaults)
        return one if one == other else None
    return None


def _readings(text: str) -> dict[DateOrder | None, date]:
    """Each day that ``text`` can mean. The key is None if it does not hang on the order."""
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text) or _NUMBERS.fullmatch(text):
        a, b, c = map(int, match.groups())
        year = c + (2000 if c < 70 else 1900) * (len(match[3]) == 2)
        orders = {DateOrder.DMY: (year, b, a), DateOrder.MDY: (year, a, b)}
        found: dict[DateOrder | None, date] = {}
        for order, parts in ({None: (a, b, c)} if len(match[1]) == 4 else orders).items():
            with suppress(ValueError):
                found[order] = date(*parts)
    else:
        found = {None: day} if (day := _in_words(text)) else {}
    return {order: day for order, day in found.items() if day.year >= _FIRST_YEAR}


def order_shown_by(text: str) -> DateOrder | None:
    """25/03/2027 can only be day first."""
    readings = _readings(text.strip())
    return next(iter(readings)) if len(readings) == 1 else None


def parse_day(text: str, order: DateOrder | None = None, remedy: str = "") -> str:
    """The day as 2027-03-25. One that can be read two ways is refused, unless ``order`` says."""
    readings = _readings(text.strip())
    days = sorted({day for way, day in readings.items() if order is None or way in (order, None)})
    if not days:
        ordered = f" in the order {order}" if readings else ""
        raise MacegateError(f"{text[:60]!r} is not a date{ordered}; write it as 2027-03-25.")
    if len(days) > 1:
        one, other = (f"{day.day} {day:%B %Y}" for day in days)
        raise MacegateError(
            f"{text!r} is ambiguous: {one} or {other}; write it as year-month-day{remedy}."
        )
    return days[0].isoformat()
