"""Weekly hours, read and written as people type them: ``Mon-Fri 08:00-18:00, Sat 9-12``."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from edge.errors import MacegateError

DAY = 24 * 60
WEEK = 7 * DAY
MAX_CHARACTERS = 1000
MAX_SPANS = 56

Span = tuple[Annotated[int, Field(ge=0, lt=WEEK)], Annotated[int, Field(ge=1, le=DAY)]]
"""Its start, in minutes on the wall clock since Monday 00:00, and its length in minutes."""
Hours = Annotated[tuple[Span, ...], Field(max_length=MAX_SPANS)]
ALWAYS: Hours = tuple((day * DAY, DAY) for day in range(7))

_DAYS = "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"
_WORDS = {
    r"24/7|always|daily|every ?day": "mon-sun",
    r"weekdays?": "mon-fri",
    r"weekends?": "sat-sun",
    r"all day": "00:00-24:00",
    r"noon": "12pm",
    r"midnight": "12am",
    r"and": ",",
}
_DASH = r" ?(?:[-\u2010-\u2015]|\bto\b) ?"
_TIME = r"([0-9]{1,2})(?:[:.h]?([0-9]{2}))? ?([ap]m)?"
_TOKEN = re.compile(rf"{_TIME}-{_TIME}(?![0-9])|([a-z]+)(?:-([a-z]+))?|[^ ,;:&/.]{{1,20}}")
_EXAMPLE = "write them like Mon-Fri 08:00-18:00, Sat 09:00-12:00"


def parse_hours(text: str) -> Hours:
    """Times without days hold every day, and days without times all day.

    A span that ends before it starts runs overnight, and belongs to the day on which it starts.
    """
    if len(text) > MAX_CHARACTERS:
        raise MacegateError(f"The hours are over {MAX_CHARACTERS} characters long; shorten them.")
    # Times on a line of their own belong to the days above them.
    parts = re.split(r";(?=[ ;]*[a-z])", _tidied(text.lower().replace("\n", ";")))
    spans = {span for part in parts for span in _spans(part)}
    if not spans:
        raise MacegateError(f"No hours were given; {_EXAMPLE}, or always.")
    if len(spans) > MAX_SPANS:
        raise MacegateError(f"The hours have over {MAX_SPANS} spans in a week; join some.")
    return tuple(sorted(spans))


def format_hours(hours: Hours) -> str:
    """The text that ``parse_hours`` reads back as the same hours."""
    if hours == ALWAYS:
        return "always"
    days_by_times: dict[str, list[int]] = {}
    for day in range(7):
        today = [(start % DAY, length) for start, length in hours if start // DAY == day]
        if times := " ".join(_written(at, at + length) for at, length in today):
            days_by_times.setdefault(times, []).append(day)
    return ", ".join(f"{_named(days)} {times}" for times, days in days_by_times.items()) or "never"


def within(hours: Hours, minute_of_week: int) -> bool:
    return any((minute_of_week - start) % WEEK < length for start, length in hours)


def _tidied(text: str) -> str:
    text = " ".join(text.split())
    for word, meaning in _WORDS.items():
        text = re.sub(rf"\b(?:{word})\b", meaning, text)
    return re.sub(_DASH, "-", text)


def _spans(text: str) -> Iterator[Span]:
    days: list[int] = []
    times: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        if token[1]:
            times.append(_times(token))
        elif token[7]:
            if times and not days:
                raise MacegateError(f"In the hours, days go before their times; {_EXAMPLE}.")
            if times:
                yield from ((day * DAY + at, length) for day in days for at, length in times)
                days, times = [], []
            first, last = _day(token[7]), _day(token[8] or token[7])
            days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
            if len(set(days)) < len(days):  # as in "weekdays 24/7", which is not the whole week
                raise MacegateError(f"The hours name a day twice for the same times; {_EXAMPLE}.")
        else:
            raise MacegateError(f"{token[0]!r} in the hours is no span of time; {_EXAMPLE}.")
    if days or times:
        for day in days or range(7):
            yield from ((day * DAY + at, length) for at, length in times or [(0, DAY)])


def _day(word: str) -> int:
    for number, name in enumerate(_DAYS):
        if len(word) >= 2 and (name.startswith(word) or word == f"{name}s"):
            return number
    raise MacegateError(f"{word[:20]!r} in the hours is no day of the week; {_EXAMPLE}.")


def _times(token: re.Match[str]) -> tuple[int, int]:
    """The start in minutes since midnight, and the length."""
    start, end = _minute(*token.group(1, 2, 3)), _minute(*token.group(4, 5, 6))
    if start is None or end is None or start in (DAY, end):
        raise MacegateError(f"{token[0]!r} in the hours is no span of time; {_EXAMPLE}.")
    # Taken as written, 9-5 would let someone in all night, and 1-5 from one in the morning.
    backwards = end < start < 13 * 60 and not token[4].startswith("0")
    early = 60 <= start < 6 * 60 and end < 13 * 60 and not token[1].startswith("0")
    if ((backwards or early) and not token[3]) or bool(token[3]) != bool(token[6]):
        raise MacegateError(
            f"{token[0]!r} in the hours could be morning or evening; use the 24-hour clock, as in "
            "09:00-17:00, or am and pm on both times."
        )
    return start, (end - start) % DAY or DAY


def _minute(hour: str, minute: str | None, half: str | None) -> int | None:
    hours, minutes = int(hour), int(minute or 0)
    if half:
        if not 1 <= hours <= 12:
            return None
        hours = hours % 12 + (12 if half == "pm" else 0)
    return hours * 60 + minutes if minutes < 60 and hours * 60 + minutes <= DAY else None


def _written(start: int, end: int) -> str:
    if DAY + 10 * 60 <= end < DAY + 13 * 60 and start < 13 * 60:  # 11:00-10:00 would be refused
        return "-".join(_clock(at) + ("am" if at % DAY < 12 * 60 else "pm") for at in (start, end))
    return f"{_clock(start)}-{_clock(end)}"


def _clock(minute: int) -> str:
    hours, minutes = divmod(minute if minute == DAY else minute % DAY, 60)
    return f"{hours:02}:{minutes:02}"


def _named(days: list[int]) -> str:
    firsts = [day for day in days if day - 1 not in days]
    lasts = [day for day in days if day + 1 not in days]
    runs = (sorted({first, last}) for first, last in zip(firsts, lasts, strict=True))
    return ",".join("-".join(_DAYS[day][:3].title() for day in run) for run in runs)
