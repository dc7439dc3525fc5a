import json
from datetime import UTC, datetime

import pytest

from edge.access.rules import refusal
from host_tools.fleet.doors import find_door, forget_door
from host_tools.site import bundles
from host_tools.site.store import open_site
from host_tools.training import release
from host_tools.training.kit import Kit
from tests.rig import InProcessHost

MONDAY_NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


@pytest.fixture
def site(trained):
    """s1 is in Staff, which opens the front door on weekdays."""
    trained("set", "--time-zone", "utc")
    for door in ("front", "lab"):
        trained.add_door(door)
    trained("group", "add", "Staff", "--door", "FRONT", "--hours", "weekdays 9am-5pm")
    trained("people", "edit", "s1", "--join", "staff")
    return trained


def at_the_doors(host, name="s1"):
    """Why the next bundle keeps them out of the front door and the lab, on a Monday at noon."""
    host("train")
    with open_site(host.folder / "site") as site:
        (person,) = [person for person in bundles.load(site).people if person.name == name]
    return [refusal(person, door, MONDAY_NOON) for door in ("front", "lab")]


def test_each_change_needs_training_and_then_reaches_the_bundle(site):
    assert at_the_doors(site, "s2") == [None, None]
    assert at_the_doors(site) == [None, "wrong_door"]
    for change, expected in [
        ("group edit Staff --every-door", None),
        ("set --time-zone asia/tokyo", "outside_hours"),
        ("group edit staff --hours always --name All", None),
        ("people edit s1 --first-day 2027-01-05", "not_started"),
        ("people edit s1 --first-day - --last-day 2027-01-03", "expired"),
        ("people edit s1 --suspend --last-day -", "suspended"),
        ("people edit s1 --reinstate --card 007", None),
    ]:
        site(*change.split())
        assert needs_training(site), change
        assert at_the_doors(site) == [expected, expected], change
    site("people", "edit", "s1", "--consent", "2027-01-01", "--staff-number", "9")
    assert not needs_training(site)


def needs_training(host):
    with open_site(host.folder / "site") as site:
        return release.needs_training(site, Kit(site.file))


SLIPS = [
    ("group remove Staff", "only group of 1 person"),
    ("group add Lab", "which doors"),
    ("group add Lab --door lba", "no door 'lba'"),
    ("group add STAFF --every-door", "already"),
    ("group add a,b --every-door", "cannot be called"),
    ("group edit Staff --every-door --hours=", "No hours"),
    ("people edit s1 --leave Staff", "every door at any time"),
    ("people edit s1 --leave Stuff", "not in"),
    ("people edit s1 --leave Staff --join Stuff --name Ann", "no group 'Stuff'"),
    ("people edit s1 --last-day=", "empty"),
    ("people edit s1 --last-day 01/02/2027", "ambiguous"),
    ("people edit s1 --first-day 2027-02-01 --last-day 2027-01-01", "before the first"),
    ("enroll Ade nowhere --group Stuff", "no group 'Stuff'"),
    ("set --time-zone Mars/Olympus", "time zone"),
]


def test_a_slip_is_refused_and_changes_nothing(site):
    before = [site("people", "list"), site("group", "list"), site("set")]
    for slip, cause in SLIPS:
        assert cause in site.refusal(*slip.split())
    assert [site("people", "list"), site("group", "list"), site("set")] == before


def test_a_group_whose_last_door_goes_opens_none(site):
    with open_site(site.folder / "site") as store:
        forget_door(store, find_door(store, "front"))
    assert at_the_doors(site) == ["wrong_door", "wrong_door"]
    assert ("s1", "no_door") in [(a["person"], a["kind"]) for a in site("train")["advice"]]


def test_groups_add_up_and_can_be_left_on_purpose(site):
    site("group", "add", "Lab", "--door", "lab")
    site("people", "edit", "s1", "--join", "Lab")
    assert at_the_doors(site) == [None, None]
    site("group", "remove", "Staff")
    assert at_the_doors(site) == ["wrong_door", None]
    assert [person["name"] for person in site("people", "list", "--group", "lab")] == ["s1"]
    site("people", "edit", "s1", "--unrestricted")
    assert at_the_doors(site) == [None, None]


def test_enrolling_keeps_limits_and_says_who_has_none(site, orl):
    assert "every door" not in site.run("enroll", "s1", orl / "s1/6.pgm").stderr
    assert "every door at any time: Ade" in site.run("enroll", "Ade", orl / "s9/1.pgm").stderr
    site("enroll", "Bo", orl / "s10/1.pgm", "--group", "staff")
    assert at_the_doors(site) == at_the_doors(site, "Bo") == [None, "wrong_door"]


def test_a_card_has_one_holder(site):
    site("people", "edit", "s1", "--card", "007")
    assert "s1 has card 007" in site.refusal("people", "edit", "s2", "--card", "007")
    assert site("people", "edit", "s2", "--card", "7")["card"] == "7"


def test_an_export_and_a_backup_hold_it_all_and_a_removal_leaves_none(trained, tmp_path):
    trained("set", "--time-zone", "Europe/Berlin")
    trained("group", "add", "Staff", "--every-door", "--hours", "Sat")
    details = "--join Staff --card 0055501 --staff-number E-771 --consent 2026-12-24 --suspend"
    person = trained("people", "edit", "s1", *details.split())

    trained("people", "export", "s1", "--out", tmp_path / "out")
    exported = json.loads((tmp_path / "out/person.json").read_bytes())
    assert exported.pop("groups") == [{"name": "Staff", "doors": None, "hours": "Sat 00:00-24:00"}]
    assert all(exported[key] == value for key, value in person.items() if key != "groups")
    assert (tmp_path / "out/template.bin").stat().st_size > 0

    trained("backup", tmp_path / "site.bak")
    (new := InProcessHost(tmp_path / "new"))("restore", tmp_path / "site.bak")
    assert new("people", "show", "s1") == person
    assert new("group", "list") == trained("group", "list")
    assert new("set")["time_zone"] == "Europe/Berlin"

    trained("train")
    trained("people", "remove", "E-771")
    store = (trained.folder / "site/site.db").read_bytes()
    assert not any(text in store for text in (b"0055501", b"E-771", b"2026-12-24"))
