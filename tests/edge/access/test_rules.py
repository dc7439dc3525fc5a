from datetime import UTC, date, datetime, timedelta

import pytest

from edge.access.hours import parse_hours
from edge.access.person import Grant, Person, timezone_named
from edge.access.reasons import Reason, explain
from edge.access.recent import Recent
from edge.access.rules import refusal
from edge.errors import MacegateError


def someone(hours=None, doors=None, **more):
    grants = (Grant(doors=doors, hours=hours and parse_hours(hours)),)
    return Person(
        **{"id": "1", "name": "Zoë", "grants": grants, "timezone": "Europe/Berlin"} | more
    )


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def admitted(person, start, days=2):
    """The first and last minute, in UTC, at which they pass, and how many minutes do."""
    minutes = (at(start) + timedelta(minutes=n) for n in range(days * 1440))
    passing = [now for now in minutes if refusal(person, "front", now) is None]
    return (f"{passing[0]:%d %H:%M}", f"{passing[-1]:%d %H:%M}", len(passing)) if passing else None


def test_a_night_shift_runs_past_midnight_and_past_the_end_of_the_week():
    assert admitted(someone("Sun 22:00-06:00"), "2027-01-09", 4) == ("10 21:00", "11 04:59", 480)


# Berlin's clocks go forward on 28 March 2027 and back on 31 October, both at 01:00 UTC.
@pytest.mark.parametrize(
    ("hours", "start", "expected"),
    [
        ("Sat 08:00-09:00", "2027-03-27", ("27 07:00", "27 07:59", 60)),
        ("Sun 08:00-09:00", "2027-03-27", ("28 06:00", "28 06:59", 60)),
        ("Sat 22:00-06:00", "2027-03-27", ("27 21:00", "28 03:59", 7 * 60)),
        ("Sun 02:00-03:00", "2027-03-27", None),
        ("Sat 08:00-09:00", "2027-10-30", ("30 06:00", "30 06:59", 60)),
        ("Sun 08:00-09:00", "2027-10-30", ("31 07:00", "31 07:59", 60)),
        ("Sat 22:00-06:00", "2027-10-30", ("30 20:00", "31 04:59", 9 * 60)),
        ("Sun 02:00-03:00", "2027-10-30", ("31 00:00", "31 01:59", 120)),
    ],
)
def test_hours_follow_the_wall_clock_through_both_daylight_saving_changes(hours, start, expected):
    assert admitted(someone(hours), start) == expected


@pytest.mark.parametrize(
    ("day", "start", "expected"),
    [
        ("2027-03-28", "2027-03-27", ("27 23:00", "28 21:59", 23 * 60)),
        ("2027-10-31", "2027-10-30", ("30 22:00", "31 22:59", 25 * 60)),
    ],
)
def test_the_first_and_last_day_count_whole_in_the_sites_zone(day, start, expected):
    visitor = someone(first_day=day, last_day=day)
    assert admitted(visitor, start) == expected
    assert refusal(visitor, "front", at(start)) is Reason.NOT_STARTED
    assert refusal(visitor, "front", at(start) + timedelta(days=2)) is Reason.EXPIRED


def test_the_last_day_cuts_a_night_shift_at_midnight():
    leaver = someone("Sun 22:00-06:00", last_day="2027-01-10")
    assert admitted(leaver, "2027-01-10") == ("10 21:00", "10 22:59", 120)


def test_the_hours_of_one_group_do_not_spread_to_the_doors_of_another():
    grants = Grant(doors=("Lab",), hours=parse_hours("Mon 9-12")), Grant(doors=("front",))
    person, evening = someone(grants=grants), at("2027-01-04 20:00")
    reasons = [refusal(person, door, evening) for door in ("front", "lab", "vault", None)]
    assert reasons == [None, Reason.OUTSIDE_HOURS, Reason.WRONG_DOOR, None]
    assert refusal(person, "lab", at("2027-01-04 09:00")) is None


@pytest.mark.parametrize("person", [someone(grants=()), someone(doors=())])
def test_no_door_means_none(person):
    assert {refusal(person, door, at("2027-01-04")) for door in ("front", None)} == {"wrong_door"}


@pytest.mark.parametrize(
    ("person", "expected"),
    [
        (Person(id="1", name="Zoë"), None),
        (someone("always", doors=("front",)), None),
        (someone(suspended=True), Reason.SUSPENDED),
        (someone("Mon-Fri"), Reason.CLOCK_UNTRUSTED),
        (someone(first_day=date.min), Reason.CLOCK_UNTRUSTED),
        (someone(last_day=date.max), Reason.CLOCK_UNTRUSTED),
    ],
)
def test_an_untrusted_clock_refuses_only_those_whose_rules_need_it(person, expected):
    assert refusal(person, "front", None) is expected


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "/etc/passwd"])
def test_a_zone_that_the_door_lacks_refuses(zone):
    assert refusal(someone("Mon", timezone=zone), "a", at("2027-01-04 12:00")) == "clock_untrusted"


def test_a_zone_is_found_in_any_spelling():
    assert timezone_named(" america/new york") == "America/New_York"
    with pytest.raises(MacegateError, match="no time zone"):
        timezone_named("localtime")


def test_every_refusal_has_its_own_words_and_a_remedy():
    words = {reason: explain(reason.value) for reason in Reason}
    assert len({said.why for said in words.values()}) == len(Reason)
    assert {reason for reason, said in words.items() if not said.remedy} == {"match", "opened"}


def test_a_recent_key_is_taken_once_and_only_in_time():
    recent = Recent(seconds=5, limit=2)
    assert [recent.add(key, 0) for key in "aabc"] == [True, False, True, False]
    assert [recent.take("a", 4.9), recent.take("a", 4.9), recent.take("b", 5)] == [
        True,
        False,
        False,
    ]
    assert [recent.add(key, now) for key, now in zip("abc", (5, 5, 10), strict=True)] == [True] * 3
