import re
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

from edge.access.reasons import Reason, explain
from host_tools.console.pages import events, people
from host_tools.site.events import latest_events
from host_tools.site.people import insert_person
from host_tools.site.store import open_site
from tests.console import record


def test_each_event_explains_itself_here_and_in_the_command(office, operator):
    for reason in Reason:
        record(office, decision="reject", reason=reason, door="every")
    record(office, decision="reject", reason="no_match", request_id="r", person="s1", door="every")
    page, done = operator.get("/events?door=every").text, office.run("events", "--door", "every")
    for why, remedy in map(explain, Reason):
        assert why in page
        assert remedy.replace("`", "") in page
        assert why in done.stdout
        assert remedy in done.stderr
    assert "card of s1" in page
    assert "card of s1" in done.stdout
    assert office("events", "--door", "every")["why"] == explain(next(iter(Reason))).why


def test_events_are_found_by_any_apostrophe_part_of_a_name_or_staff_number(office):
    name = "Zoë O\u2019Brien"
    person = office("people", "edit", "s3", "--name", name, "--staff-number", "0042")
    record(office, id="hers", person=name, person_id=person["id"])
    for typed in (name, "zoë o'brien", "Brien", "0042"):
        found = office.lines("events", "--person", typed)
        assert "hers" in [event["id"] for event in found]
        assert {event["person_id"] for event in found} == {person["id"]}


def test_a_door_whose_clock_is_ahead_does_not_bury_newer_events(office):
    record(office, id="ahead", time=datetime.now(UTC) + timedelta(days=999))
    with open_site(office.folder / "site") as site:
        assert latest_events(site, 1)[0].id == "ahead"
        record(office, id="next")
        assert latest_events(site, 1)[0].id == "next"


@pytest.fixture(scope="module")
def large(office):
    """2,000 people, and 100,000 events of which each seven share a time."""
    fill = """
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99999)
        INSERT INTO events (id, door, time, collected, decision, person, person_id, reason)
        SELECT 'e' || i, 'large', strftime('%Y-%m-%dT%H:%M:%fZ', 1e9 + i / 7, 'unixepoch'), ?,
            'accept', people.name, people.id, 'match'
        FROM n JOIN people ON number = 6 + i % 2000"""
    with open_site(office.folder / "site") as site, site.db:
        for number in range(2000):
            insert_person(site, f"Person {number:04}")
        site.db.execute(fill, (datetime.now(UTC).isoformat(),))
    return office


def test_a_large_site_comes_in_pages_with_nothing_skipped(large, operator):
    path, seen = "/events?door=large", []
    for _ in range(3):
        page = operator.get(path)
        seen += page.values("id", "^event-")
        (path,) = page.values("href", "before=")
    assert seen == [f"event-e{99_999 - n}" for n in range(3 * events.PAGE)]
    assert len(operator.get("/events?person=son+0007").values("id", "^event-")) == 50
    names = re.findall(r"Person (\d{4})", operator.get("/people?page=2").text)
    assert list(map(int, names)) == list(range(people.PAGE, 2 * people.PAGE))


def test_the_commands_table_is_cut_short_and_says_so(large):
    done = large.run("events", "--door", "large", "--since", "2001-09-09T05:30Z")
    assert done.stdout.count("The face matched.") == 200
    assert "These are the last 200 of 6200" in done.stderr


def test_a_page_of_events_does_not_read_them_all(large):
    with open_site(large.folder / "site") as site:
        someone = latest_events(site, 1, door="large")[0].person_id
        site.db.set_progress_handler(lambda: True, 20_000)  # stops a query after so many steps
        for wanted in ({}, {"before": "e500"}, {"people": [someone]}, {"door": "large"}):
            assert len(latest_events(site, 50, **wanted)) == 50
        with pytest.raises(sqlite3.OperationalError, match="interrupted"):
            site.db.execute("SELECT total(score) FROM events")
