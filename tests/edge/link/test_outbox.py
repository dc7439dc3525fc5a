import sqlite3
from contextlib import closing, contextmanager
from unittest import mock

import pytest

from edge.link.client import MAX_PAYLOAD
from edge.link.messages import Ack
from edge.link.outbox import Outbox
from tests.messages import PRIVATE, entry

FIRST = Ack(log="", seq=0, request="r")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state/audit.db"


def fill(outbox, count, **changes):
    made = [entry(**changes) for _ in range(count)]
    for each in made:
        outbox.add(each)
    return made


def drain(outbox):
    records, ack = [], FIRST
    while (backlog := outbox.answer(ack)).records:
        assert len(backlog.sign(PRIVATE)) <= MAX_PAYLOAD
        records += backlog.records
        ack = Ack(log=backlog.log, seq=records[-1].seq, request="r")
    return records


def decisions(records):
    return [record.decision for record in records]


@contextmanager
def read_only():
    connect = sqlite3.connect
    with mock.patch("sqlite3.connect", lambda p, **_: connect(f"file:{p}?mode=ro", uri=True)):
        yield


def test_records_outlast_a_restart_and_stay_until_acknowledged(path):
    made = fill(Outbox(path), 3)
    for _ in range(2):
        assert decisions(Outbox(path).answer(FIRST).records) == made
    assert decisions(drain(Outbox(path))) == made
    assert drain(Outbox(path)) == []
    assert b"Zo" not in path.read_bytes()


def test_an_ack_for_another_log_deletes_nothing(path):
    made = fill(outbox := Outbox(path), 2)
    outbox.answer(Ack(log="another", seq=99, request="r"))
    assert decisions(drain(outbox)) == made


def test_a_long_backlog_comes_in_messages_that_fit(path):
    outbox = Outbox(path)
    outbox.answer(FIRST)
    with read_only():
        made = fill(outbox, 250, person="😀" * 100)
    outbox.save()
    assert len(outbox.answer(FIRST).records) < 100
    assert decisions(drain(outbox)) == made


def test_past_the_limit_the_oldest_go_and_the_numbers_show_it(path):
    made = fill(outbox := Outbox(path, limit=3), 5)
    assert [(r.seq, r.decision) for r in drain(outbox)] == list(enumerate(made, 1))[2:]


def test_a_read_only_disk_is_reported_and_everything_is_still_collected(path):
    made = fill(outbox := Outbox(path), 2)
    with read_only():
        made += fill(outbox, 2)
        assert decisions(drain(outbox)) == made
        assert drain(outbox) == []
        outbox.save()
        assert "cannot be written" in outbox.problems[0]
    outbox.save()
    assert outbox.problems == []
    later = fill(outbox, 1)
    assert [(r.seq, r.decision) for r in drain(outbox)] == [(3, *later)]


def test_records_in_memory_reach_a_mended_disk_with_their_gap(path):
    fill(outbox := Outbox(path, limit=2), 1)
    drain(outbox)
    with read_only():
        made = fill(outbox, 5)
    outbox.save()
    assert [(r.seq, r.decision) for r in drain(Outbox(path))] == [(5, made[3]), (6, made[4])]


def test_a_damaged_file_is_set_aside_and_reported(path):
    fill(Outbox(path), 1)
    path.write_bytes(b"rot" * 2000)
    made = fill(outbox := Outbox(path), 1)
    outbox.save()
    (problem,) = outbox.problems
    assert "audit.damaged" in problem
    assert decisions(drain(Outbox(path))) == made


def test_no_flipped_bit_stops_the_door_or_hides_later_records_in_silence(path):
    fill(Outbox(path), 2)
    sound = path.read_bytes()
    places = [at for at, byte in enumerate(sound[: 3 * 4096]) if byte]
    for at in places[::17]:
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 0x80]) + sound[at + 1 :])
        (made,) = fill(outbox := Outbox(path), 1)
        assert made in decisions(drain(outbox)) or outbox.problems, at


def test_a_damaged_record_holds_up_no_other(path):
    fill(outbox := Outbox(path), 3)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE records SET decision = x'00' WHERE seq = 2")
    assert [record.seq for record in drain(outbox)] == [1, 3]
