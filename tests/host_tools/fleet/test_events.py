import csv
from datetime import UTC, datetime, timedelta

import pytest

from edge.link.messages import Backlog, Record
from host_tools.site.events import store_backlog
from host_tools.site.store import open_site
from tests.messages import entry

NOW = datetime.now(UTC)
REJECT = {"decision": "reject", "reason": "no_match", "person": None, "person_id": None}


def store(host, records, door="front", log="a", collected=NOW):
    batch = tuple(Record(seq=seq, decision=said) for seq, said in records.items())
    with open_site(host.folder / "site") as site:
        store_backlog(site, door, Backlog(format=1, log=log, request="", records=batch), collected)


def ids(host, *options):
    return [event["id"] for event in host.lines("events", *options)]


def test_a_record_is_kept_once_and_missing_ones_are_counted(trained):
    first, second, third = (entry(time=NOW + timedelta(seconds=n)) for n in range(3))
    for _ in range(2):
        store(trained, {1: first, 5: second})
    store(trained, {1: second, 2: third}, log="another")
    store(trained, {1: first})
    store(trained, {5: second})
    assert [event["lost"] for event in trained.lines("events")] == [0, 3, 0, 0]
    assert "3 records lost" in trained.run("events", "--person", "nobody").stdout


def test_a_door_cannot_file_a_record_under_another(trained):
    store(trained, {1: entry(door="back")})
    assert trained("events")["door"] == "front"


def test_filters(trained):
    old = entry(id="old", time=NOW - timedelta(days=3))
    store(trained, {1: old, 2: entry(id="no", **REJECT)})
    store(trained, {1: entry(id="ade", person="Ade", person_id="a")}, door="back")
    assert ids(trained) == ["old", "no", "ade"]
    assert ids(trained, "--door", "BACK") == ids(trained, "--person", "a") == ["ade"]
    assert ids(trained, "--person", "zoe\u0308") == ["old"]
    assert ids(trained, "--decision", "reject") == ["no"]
    assert ids(trained, "--since", "2d", "--door", "front") == ["no"]
    assert ids(trained, "--since", (NOW - timedelta(days=2)).date()) == ["no", "ade"]
    for nonsense in ("soon", "9" * 30 + "d"):
        assert "is no time" in trained.refusal("events", "--since", nonsense)


def test_retention_counts_from_collection(trained):
    store(trained, {1: entry(id="misdated", time=datetime(1970, 1, 1, tzinfo=UTC))})
    store(trained, {2: entry(id="old")}, collected=NOW - timedelta(days=10))
    assert ids(trained) == ["misdated", "old"]
    trained("set", "--keep-days", 9)
    assert ids(trained) == ["misdated"]


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), ("@x", "'@x"), ("a;-1", "a;'-1"), ('O\'Brien, "김"', 'O\'Brien, "김"')],
)
def test_an_export_holds_no_formula(name, cell, trained, tmp_path):
    store(trained, {1: entry(person=name, score=-1.5)})
    assert trained.run("events", "--csv", tmp_path / "out.csv").returncode == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["person"], row["score"]) == (cell, "-1.5")
