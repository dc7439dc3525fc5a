import stat

import pytest

from edge.bundle import piece_id
from host_tools.site import bundles
from host_tools.site.store import open_site
from tests.rig import InProcessHost, until


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "site.bak"


@pytest.fixture
def new_host(tmp_path):
    return InProcessHost(tmp_path / "new")


def names(host):
    return [person["name"] for person in host("people", "list")]


@pytest.mark.parametrize(("answer", "people"), [("--leave-out", 4), ("--let-back-in", 5)])
def test_a_restore_asks_about_leavers_and_gets_past_the_doors(
    answer, people, site, backup, new_host, start, footage, listener
):
    start("run", "--config", site.add_door(), "--source", footage())
    site("push")
    site("backup", backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    site("people", "remove", "s2", "--timeout", "60")

    assert "Removed since this backup: s2;" in new_host.refusal("restore", backup)
    assert list((new_host.folder / "site").iterdir()) == []
    assert new_host("restore", backup, answer)["people"] == people
    assert ("s2" in names(new_host)) == (people == 5)
    pushed = new_host("push")
    assert pushed["confirmed"] == ["front"]
    assert pushed["bundle"] > 2
    until(lambda: listener.status().get("people") == people)


def test_a_restore_keeps_later_suspensions_and_trusts_no_old_confirmation(
    site, backup, new_host, listener, caplog
):
    site.add_door()
    with open_site(site.folder / "site") as store, store.db:
        held = piece_id(bundles.signed_manifest(store, 1))
        store.db.execute("UPDATE doors SET confirmed = 1, confirmed_id = ?", (held,))
    site("backup", backup)
    site("people", "edit", "s2", "--suspend")
    site.run("push", "--timeout", 0)

    new_host("restore", backup)
    assert "Suspended since this backup: s2." in caplog.text
    assert [p["name"] for p in new_host("people", "list") if p["suspended"]] == ["s2"]
    new_host("people", "remove", "s1", "--timeout", 0)  # which pushes without training
    with open_site(new_host.folder / "site") as store:
        assert [p.name for p in bundles.load(store).people if p.suspended] == ["s2"]
        pieces = bundles.read_newest(store)[1]
    # The door is offline, and may have moved on to any bundle since the backup.
    until(lambda: pieces.keys() <= {m.topic.split("/")[-1] for m in listener.messages()})


def test_with_no_word_from_the_broker_the_operator_has_to_say_so(site, backup, new_host, broker):
    site.add_door()
    site("backup", backup)
    broker.kill()
    assert "--let-back-in" in new_host.refusal("restore", backup, "--leave-out")
    assert new_host("restore", backup, "--let-back-in")["people"] == 5


def test_a_site_with_no_doors_comes_back_whole(site, backup, new_host, orl):
    site("backup", backup)
    new_host("restore", backup)
    assert new_host("people", "list") == site("people", "list")
    assert new_host("verify", orl / "s4/6.pgm") == site("verify", orl / "s4/6.pgm")


def test_neither_command_overwrites_anything(site, backup, new_host):
    site("backup", backup)
    assert "exists" in site.refusal("backup", backup)
    assert "a site already" in site.refusal("restore", backup)
    for content in (backup.read_bytes()[:50_000], b"", b"junk" * 999):
        backup.write_bytes(content)
        assert "not a backup" in new_host.refusal("restore", backup)
