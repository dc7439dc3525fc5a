"""Commands and transfers that are cut off, and what is left of someone who is erased."""

import dataclasses
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from edge.access.person import Person
from host_tools.fleet.connection import connect
from host_tools.fleet.push import retain_only
from host_tools.site import bundles
from host_tools.site.store import open_site
from tests.rig import PATIENCE, until

KILLER = Path(__file__).with_name("kill_at_each_write.py")


def report(site):
    return site("status")["doors"][0]


def query(site, statement, *values):
    with closing(sqlite3.connect(site.folder / "site/site.db")) as db:
        return db.execute(statement, values).fetchall()


def add_made_up_people(host, count):
    """Into a new bundle, with random templates."""
    with open_site(host.folder / "site") as site:
        old, (version, made_from) = bundles.load(site), bundles.newest(site)
        shape, rng = (count, *old.gallery.templates.shape[1:]), np.random.default_rng(version)
        noise = rng.normal(0, np.abs(old.gallery.templates).mean(), shape).astype(np.complex64)
        gallery = dataclasses.replace(
            old.gallery,
            templates=np.concatenate([old.gallery.templates, noise]),
            levels=np.concatenate([old.gallery.levels, old.gallery.levels[[0] * count]]),
        )
        ids = [rng.bytes(8).hex() for _ in range(count)]
        people = (*old.people, *(Person(id=each, name=f"Person {each}") for each in ids))
        new = dataclasses.replace(old, version=version + 1, people=people, gallery=gallery)
        with site.db:
            bundles.save(site, new, made_from)


def push_in_part(host, doorway, choose):
    """What a host that died in mid-push leaves on the broker: ``choose`` picks among new pieces."""
    held = {path.name for path in (doorway.state / "pieces").iterdir()}
    with open_site(host.folder / "site") as site, connect(site) as fleet:
        (door,), (signed, pieces) = fleet.doors.values(), bundles.read_newest(site)
        sent = choose({name: piece for name, piece in pieces.items() if name not in held})
        wanted = {door.topics.piece(name): pieces[name] for name in sent}
        retain_only(fleet, [(door, wanted | {door.topics.bundle_manifest: signed})])
    until(lambda: any((doorway.state / "pieces" / name).exists() for name in sent))


def test_a_push_of_1000_people_cut_halfway_leaves_the_old_gallery_deciding(front, site):
    add_made_up_people(site, 995)
    push_in_part(site, front, lambda new: list(new)[: len(new) // 2])
    front.door.restart()
    front.enter("s1")
    cut = report(site)
    assert (cut["bundle"], cut["bundle_arriving"], cut["up_to_date"]) == (1, 2, False)

    assert site("push", "--timeout", PATIENCE)["sent_bytes"] > 1_000_000
    add_made_up_people(site, 1)
    pushed = site("push", "--timeout", PATIENCE)
    print("Bytes to add one person to 1,000:", pushed["sent_bytes"])
    assert pushed["sent_bytes"] < 100_000
    until(lambda: front.door.find("Running bundle 3; people enrolled: 1001"))
    front.enter("s1")


def test_enrol_train_and_push_survive_a_kill_at_every_write(front, site, orl):
    for command in (("enroll", "Ade", orl / "s9/1.pgm", orl / "s9/2.pgm"), ("train",), ("push",)):
        killer = [sys.executable, "-P", KILLER, "--site", site.folder / "site", *command]
        done = subprocess.run(killer, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        assert int(done.stdout) >= 3
        assert query(site, "PRAGMA integrity_check") == [("ok",)]
    assert site("people", "show", "Ade")["photos"][1]["source"] == "2.pgm"
    assert (report(site)["bundle"], report(site)["up_to_date"]) == (2, True)
    front.enter("s9")


def face_data(site, name):
    """Short stretches of their portraits and template, some of which any page would hold whole."""
    blobs = query(
        site,
        """SELECT jpeg FROM portraits JOIN people ON person = people.id WHERE name = ?1
        UNION SELECT spectrum FROM templates JOIN people ON person = people.id WHERE name = ?1""",
        name,
    )
    return [blob[at : at + 32] for (blob,) in blobs for at in range(700, len(blob) - 32, 600)]


def holds(folder, stretches):
    content = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return any(stretch in content for stretch in stretches)


def test_erasing_leaves_no_face_data_even_of_a_transfer_half_done(front, site, orl):
    site("enroll", "Ade", orl / "s9")
    site("train")
    settled, arriving = face_data(site, "s1"), face_data(site, "Ade")
    push_in_part(site, front, lambda new: [n for n in new if b'"name":"Ade"' not in new[n]])
    until(lambda: report(site)["bundle_arriving"] == 2 and holds(front.folder, arriving))
    places = site.folder / "site", front.folder
    for name, data in (("Ade", arriving), ("s1", settled)):
        assert [holds(place, data) for place in places] == [True, True]
        assert site("people", "remove", name, "--timeout", PATIENCE)["confirmed"] == ["front"]
        assert [holds(place, data) for place in places] == [False, False]
    assert query(site, "SELECT topic FROM retained") == [("macegate/front/bundle/manifest",)]
