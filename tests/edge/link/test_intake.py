import dataclasses
from pathlib import Path
from unittest import mock

import pytest

from edge import crypto
from edge.bundle import pack
from edge.link.client import Message
from edge.link.intake import Intake
from edge.link.shelf import Shelf
from edge.link.topics import Topics

SITE, SHARED, TOPICS = "22" * 32, "33" * 32, Topics.of("front")


def open_intake(folder):
    return Intake(mock.Mock(), TOPICS, Shelf(folder), crypto.public_key(SITE), SHARED)


def messages(bundle, version, people=5, site=SITE, shared=SHARED):
    """The manifest, and then the pieces, of the bundle's first ``people``."""
    old = bundle.gallery
    gallery = dataclasses.replace(old, templates=old.templates[:people], levels=old.levels[:people])
    chosen = {"version": version, "people": bundle.people[:people], "gallery": gallery}
    signed, pieces = pack(dataclasses.replace(bundle, **chosen), site)
    plain = {TOPICS.bundle_manifest: signed} | {TOPICS.piece(n): p for n, p in pieces.items()}
    return [Message(t, crypto.seal(p, shared, t), True, 0) for t, p in plain.items()]


def feed(intake, sent):
    for message in sent:
        intake.handle(message)
    return intake


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_transfer_resumes_after_a_restart(bundle, tmp_path):
    manifest, *pieces = messages(bundle, 1)
    assert feed(open_intake(tmp_path), [manifest, *pieces[:-1]]).judge is None
    assert feed(open_intake(tmp_path), [manifest, pieces[-1]]).stored


@pytest.mark.parametrize(
    "sent",
    [
        {"version": 1},
        {"version": 2},
        {"version": 3, "site": "44" * 32},
        {"version": 3, "shared": "44" * 32},
    ],
    ids=["older", "same version", "another site's", "another door's"],
)
def test_only_a_newer_bundle_of_this_site_for_this_door_runs(sent, bundle, tmp_path):
    feed(open_intake(tmp_path), messages(bundle, 2, people=4))
    intake = feed(open_intake(tmp_path), messages(bundle, **sent))
    assert (intake.judge.version, len(intake.judge.people)) == (2, 4)


def test_a_power_cut_in_the_swap_leaves_no_trace_of_someone_removed(bundle, tmp_path):
    gone, unlink = bundle.people[-1].id.encode(), Path.unlink
    intake = feed(open_intake(tmp_path), messages(bundle, 1))

    def cut_the_power(path, *, missing_ok=False):
        if not missing_ok:
            raise SystemExit
        unlink(path, missing_ok=True)

    with mock.patch.object(Path, "unlink", cut_the_power), pytest.raises(SystemExit):
        feed(intake, messages(bundle, 2, people=4))
    intake = open_intake(tmp_path)
    assert (intake.judge.version, intake.stored, gone in on_disk(tmp_path)) == (2, False, True)
    intake.store()
    assert (intake.stored, gone in on_disk(tmp_path)) == (True, False)
