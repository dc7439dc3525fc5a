"""Seeded bad inputs for each parser that faces the network or a config.

A target takes a random generator, makes one bad input, and feeds it in. It may be refused with a
``MacegateError``. Any other exception, or an assertion that it was accepted, is a finding.
"""

import contextlib
import dataclasses
import json
import random
import re
import tomllib
from datetime import UTC, datetime
from unittest import mock

import tomli_w

from edge import crypto
from edge.access.hours import format_hours, parse_hours
from edge.access.person import Grant, Person
from edge.access.rules import refusal
from edge.bundle import Manifest, pack, unpack
from edge.config import EdgeConfig
from edge.config_file import parse_config
from edge.errors import MacegateError
from edge.filters.cohort import Cohort
from edge.link.client import Message
from edge.link.commands import Capture, CapturedFace, Open, Reply, parse_command
from edge.link.intake import Intake
from edge.link.messages import Ack, Backlog, Challenge, Entry, Record, Status
from edge.link.shelf import Shelf
from edge.link.topics import Topics
from edge.lock.config import LockConfig
from edge.lock.latch import Latch
from tests.messages import PRIVATE, PUBLIC, decision

SHARED, PASSWORD, TOPICS = "33" * 32, "correct-horse", Topics.of("front")
ODD_VALUES = [
    *(None, True, False, -1, 0, 2**63, 10**400, 1e308, -1e-320, float("nan"), float("inf")),
    *("", "\0", "\ud800", "../../x", "a/+#", "é" * 300, "0001-01-01T00:00:00+23:59", "mqtts://["),
    *([], {}, [[[[]]]], [0, 0, 0], [2**40] * 3, {"": {}}, ["x" * 22]),
]
ODD_BYTES = [b"[" * 3000, b'{"a":' * 500, b"a." * 3000, b"9" * 5000, b"\xff\xfe", b"\\", b'"', b" "]


def damaged(data, rng):
    """Other bytes than ``data``: flipped, cut, spliced, or noise."""
    at = rng.randrange(len(data))
    end = min(at + rng.choice((0, 1, 4, 40)), len(data))
    changed = rng.choice(
        (
            data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :],
            data[:at],
            data[:at] + data[end:],
            data[:at] + rng.choice(ODD_BYTES) + data[end:],
            data[:at] + data[at:end].upper() + data[end:],
            data[:end] + data[at:],
            data + data,
            rng.randbytes(rng.randrange(200)),
        )
    )
    return damaged(data, rng) if changed == data else changed


def altered(value, rng):
    """One member, at any depth, dropped, added or given an odd value."""
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (how := rng.random()) < 0.15:
        del copy[key]
    elif how < 0.25 and isinstance(value, dict):
        copy[f"{key}x"] = value[key]
    else:
        copy[key] = altered(value[key], rng)
    return copy


def bad_json(data, rng):
    if rng.random() < 0.5:
        return damaged(data, rng)
    return json.dumps(altered(json.loads(data), rng)).encode()


def bad_toml(values, rng):
    if rng.random() < 0.5:
        with contextlib.suppress(TypeError, ValueError, AttributeError):  # TOML has no null
            return tomli_w.dumps(altered(values, rng)).encode()
    return damaged(tomli_w.dumps(values).encode(), rng)


class Targets:
    def __init__(self, bundle, folder):
        cohort = bundle.gallery.cohort
        few = Cohort(cohort.axes[:2], cohort.centroids[:2, :2])
        gallery = dataclasses.replace(bundle.gallery, cohort=few)
        small = dataclasses.replace(bundle, finder=b"finder", network=b"network", gallery=gallery)
        self.signed, self.pieces = pack(small, PRIVATE)
        self.manifest = crypto.verified(self.signed, PUBLIC, "")
        self.intake = Intake(mock.Mock(), TOPICS, Shelf(folder), PUBLIC, SHARED)
        self.receiving = Intake(mock.Mock(), TOPICS, Shelf(folder), PUBLIC, SHARED)
        self._deliver(self.receiving, TOPICS.bundle_manifest, self.signed)
        self.folder, self.latch = folder, Latch("front", PUBLIC, 3)
        fixed = {"id": "1" * 32, "time": "2030-01-01T00:00:00Z", "expires_at": 2e9}
        with mock.patch("secrets.token_hex", return_value="a" * 32):
            self.accept = decision(nonce=self.latch.challenge(0), **fixed)
        self.signed_accept = self.accept.sign(PRIVATE)
        order = {"door": "front", "request_id": "b" * 32, "nonce": "c" * 32, "operator": "root"}
        self.orders = Open(**order).sign(PRIVATE), Capture(**order, seconds=20).sign(PRIVATE)

    @staticmethod
    def _deliver(intake, topic, plain, spoil=lambda sealed: sealed):
        intake.handle(Message(topic, spoil(crypto.seal(plain, SHARED, topic)), False, 0))

    def forged_decision(self, rng):
        self.latch.hear(bad_json(self.signed_accept, rng), 0)
        raise AssertionError("accepted")

    def signed_nonsense_with_an_old_nonce(self, rng):
        assert not self.latch.hear(crypto.sign(bad_json(self.accept.to_json(), rng), PRIVATE), 2)

    def forged_manifest(self, rng):
        self._deliver(self.intake, TOPICS.bundle_manifest, bad_json(self.signed, rng))
        assert (self.intake.arriving, self.intake.judge) == (None, None)

    def signed_nonsense_manifest(self, rng):
        signed = crypto.sign(bad_json(self.manifest, rng), PRIVATE)
        bundle = unpack(Manifest.verify(signed, PUBLIC), self.pieces)
        assert len(bundle.people) == len(bundle.gallery.templates)
        assert bundle.thresholds.lead > 0

    def piece(self, rng):
        name, piece = rng.choice(list(self.pieces.items()))
        if rng.random() < 0.5:
            self._deliver(self.receiving, TOPICS.piece(name), damaged(piece, rng))
        else:
            self._deliver(self.receiving, TOPICS.piece(name), piece, lambda s: damaged(s, rng))
        assert not (self.folder / "pieces").exists()

    def pause(self, rng):
        data = bad_json(b'{"command": "pause", "seconds": 60}', rng)
        parse_command(data, PUBLIC)
        said = json.loads(data)
        assert said.keys() == {"command", "seconds"}
        assert said["command"] == "pause"
        assert type(said["seconds"]) in (int, float)
        assert 0 <= said["seconds"] <= 86_400

    def claim(self, rng):
        data = bad_json(b'{"command": "claim", "request_id": "r-1", "card": "0042"}', rng)
        claim = parse_command(data, PUBLIC)
        assert re.fullmatch(r"[ -~]{1,128}", claim.request_id)
        people = Person(id="1", name="Zoë", card="0042"), Person(id="2", name="Ade")
        if holder := claim.holder(people):
            assert (holder.id, json.loads(data)["card"].strip()) == ("1", "0042")

    def forged_order(self, rng):
        parse_command(bad_json(rng.choice(self.orders), rng), PUBLIC)
        raise AssertionError("accepted")

    def reply_and_face(self, rng):
        message = rng.choice(
            (
                Reply(request_id="b" * 32, faces=0, problem="No face was seen."),
                CapturedFace(request_id="b" * 32, points=[(1, 2)] * 5, jpeg="/9j/4AAQ"),
            )
        )
        type(message).parse(bad_json(message.to_json(), rng), "").to_json()

    def hours(self, rng):
        typed = damaged(b"Mon-Fri 08:00-18:00, Sat 9am to 1pm; Sun,Tue 22-06", rng)
        hours = parse_hours(typed.decode(errors="replace"))
        assert parse_hours(format_hours(hours)) == Grant(hours=hours).hours

    def rules(self, rng):
        grant = {"doors": ["front"], "hours": [[480, 600]]}
        rules = {"grants": [grant], "timezone": "Europe/London", "last_day": "2030-01-01"}
        data = bad_json(json.dumps({"id": "1", "name": "Zoë", **rules}).encode(), rng)
        person = Person.parse(data, "The bundle")
        if not refusal(person, "front", datetime(2031, 1, 6, 12, tzinfo=UTC)):
            assert person.last_day is None or person.last_day.year >= 2031

    def challenge(self, rng):
        nonce = Challenge.parse(bad_json(b'{"nonce": "0123456789abcdef"}', rng), "").nonce
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", nonce)

    def audit_and_status(self, rng):
        records = (Record(seq=1, decision=Entry(**dict(self.accept))),)
        message = rng.choice(
            (
                Ack(log="a", seq=1, request="r"),
                Backlog(format=1, log="a", request="r", records=records),
                Status(online=True, bundle=1, problems=("none",)),
            )
        )
        type(message).parse(bad_json(message.to_json(), rng), "").to_json()

    def config(self, rng):
        usual = {"door": "front", "broker": {"url": "mqtts://hub.invalid", "password": PASSWORD}}
        keys = dict.fromkeys(("site_public", "door_private", "shared"), SHARED)
        schema, own = rng.choice(
            (
                (EdgeConfig, {"keys": keys, "camera": {"fps": 15}, "visit": {"liveness": True}}),
                (LockConfig, {"door_public_key": PUBLIC, "relay": {"pin": 4, "pulse_seconds": 3}}),
            )
        )
        data = bad_toml(usual | own, rng)
        config = parse_config(data, schema, "The config")
        assert config.broker.tls
        written = tomllib.loads(data.decode("utf-8-sig"))
        assert config.door == written["door"]
        assert re.fullmatch(r"[\w-]+", config.door)
        if schema is LockConfig:
            assert 0 < config.relay.pulse_seconds <= 60
        else:
            assert config.visit.liveness or written["visit"]["liveness"] in (False, 0)


TARGETS = [name for name in vars(Targets) if not name.startswith("_")]


def run(target, count):
    """How many inputs were refused with an error."""
    rng, refused = random.Random(target.__name__), []
    for _ in range(count):
        try:
            target(rng)
        except MacegateError as error:
            refused.append(str(error))
    assert not [line for line in refused if "\n" in line or PASSWORD in line or SHARED in line]
    return len(refused)
