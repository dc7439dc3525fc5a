"""The config that ``macegate broker config`` writes, on a real Mosquitto."""

import socket
import ssl
import stat
import tomllib
from contextlib import ExitStack

import pytest
from cryptography import x509

from edge.link.broker import BrokerSettings
from edge.link.client import Link
from edge.link.topics import Topics
from host_tools.fleet.connection import connect
from host_tools.fleet.doors import MAX_DOORS, host_account
from host_tools.fleet.home_assistant import announce, discovery_topic
from host_tools.site.settings import settings_of
from host_tools.site.store import open_site
from tests.doorway import SiteBroker
from tests.rig import PATIENCE, Listener, until


@pytest.fixture
def secure(trained, mosquitto):
    broker = SiteBroker(trained)
    yield broker
    broker.kill()


def settings_in(path, **changes):
    return BrokerSettings(**tomllib.loads(path.read_text())["broker"] | changes)


def problem_of(settings):
    with Link(settings, "probe", []) as link:
        link.wait_connected(PATIENCE)
        return link.problem


def test_the_whole_job_works_over_tls_and_a_bundle_outlasts_the_broker(trained, secure, doorways):
    front = doorways(trained)
    secure.configure()
    secure.start()
    assert "never seen" in trained.refusal("push", "--timeout", 0)
    secure.process.stop()
    secure.start()
    front.door.start()
    front.lock.start()
    until(lambda: trained("status")["doors"][0]["up_to_date"])
    entered = front.enter("s1")
    assert entered in [event["id"] for event in trained.lines("events", "--person", "s1")]
    assert trained("people", "remove", "s1", "--timeout", PATIENCE)["confirmed"] == ["front"]

    logs = "".join([*front.door.lines, *front.lock.lines, secure.process.log])
    config = tomllib.loads(front.config.read_text())
    for secret in (config["broker"]["password"], *config["keys"].values()):
        assert secret not in logs + (secure.folder / "passwords").read_text()


def test_a_wrong_name_ca_or_password_and_a_removed_door_are_refused(trained, secure):
    front, back = trained.add_door("front"), trained.add_door("back")
    trained("door", "remove", "back")
    secure.configure()
    secure.start()
    assert problem_of(settings_in(front)) is None
    misnamed = secure.url.replace("127.0.0.1", "localhost")
    assert "not trusted (Hostname mismatch" in problem_of(settings_in(front, url=misnamed))
    assert "not trusted" in problem_of(settings_in(front, ca=None))
    assert "refused us" in problem_of(settings_in(front, password="wrong"))
    assert "refused us" in problem_of(settings_in(front, username=None, password=None))
    assert "refused us" in problem_of(settings_in(back))


def test_the_certificates_pass_strict_checks_in_any_year_and_the_ca_is_kept(secure):
    ca = (secure.folder / "ca.crt").read_text()
    secure.configure()
    secure.start()
    context = ssl.create_default_context(cadata=ca)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with (
        socket.create_connection(("127.0.0.1", secure.port)) as plain,
        context.wrap_socket(plain, server_hostname="127.0.0.1") as tls,
    ):
        server = x509.load_der_x509_certificate(tls.getpeercert(binary_form=True))
    for each in (server, x509.load_pem_x509_certificate(ca.encode())):
        assert (each.not_valid_before_utc.year, each.not_valid_after_utc.year) == (1970, 9999)
    assert {stat.S_IMODE(path.stat().st_mode) for path in secure.folder.iterdir()} == {0o600}


def test_a_named_broker_gets_its_name_and_earlier_doors_are_pointed_out(trained, tmp_path):
    trained("set", "--broker", "mqtts://hub.invalid")
    trained.add_door()
    out = tmp_path / "out"
    written = trained("broker", "config", "--out", out, "--installed-at", "/etc/hub", "--user", "m")
    assert written["doors_lacking_ca"] == ["front"]
    server = x509.load_pem_x509_certificate((out / "server.crt").read_bytes())
    names = server.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert list(names) == [x509.DNSName("hub.invalid")]
    lines = set((out / "mosquitto.conf").read_text().splitlines())
    assert {"listener 8883", "user m", "acl_file /etc/hub/acl"} <= lines


def test_an_announcement_that_the_rights_refuse_is_found_out(trained, secure):
    trained.add_door()
    acl = secure.folder / "acl"
    acl.write_text(acl.read_text().replace("readwrite homeassistant/", "read homeassistant/"))
    secure.start()
    assert "drops the host's messages" in trained.refusal("broker", "home-assistant")


def test_the_most_doors_that_a_site_holds_are_announced_and_withdrawn(trained, secure):
    secure.start()
    doors = [f"door-{number:04}" for number in range(MAX_DOORS)]
    with open_site(trained.folder / "site") as site:
        for announced, withdrawn in ((doors, []), ([], doors), ([], [])):
            with connect(site) as fleet:
                assert announce(fleet, announced) == withdrawn


def test_each_account_says_and_hears_only_what_its_job_needs(trained, secure):
    front, back = trained.add_door("front"), trained.add_door("back")
    secure.configure()
    secure.start()
    with open_site(trained.folder / "site") as site:
        host = vars(host_account(settings_of(site)))

    def shared(role):
        password = (secure.folder / f"{role}.password").read_text().strip()
        return settings_in(front, username=f"macegate-{role}", password=password)

    accounts = {
        "host": settings_in(front, **host),
        "controller": shared("controller"),
        "home": shared("home-assistant"),
        "door": settings_in(front),
        "lock": settings_in(front.with_name("lock.toml")),
        "other door": settings_in(back),
        "other lock": settings_in(back.with_name("lock.toml")),
    }
    topics = Topics.of("front")
    tried = [t if t != topics.bundle_piece else topics.piece("x") for t in vars(topics).values()]
    tried += [discovery_topic("front"), "homeassistant/event/x/config", "homeassistant/status"]
    with ExitStack() as stack:
        parties = {
            name: Listener(stack.enter_context(Link(settings, name, ["#"])))
            for name, settings in accounts.items()
        }

        def settle():
            """A broker serves each client in order, so an acknowledged message flushes the rest."""
            for party in parties.values():
                assert party.link.wait_connected(PATIENCE)
                party.link.publish("nowhere", b"x", qos=1)
                assert party.link.flush(PATIENCE)

        settle()
        for name, party in parties.items():
            for topic in tried:
                party.link.publish(topic, name.encode())
        settle()
        settle()
        heard = {
            (message.topic.removeprefix("macegate/front/"), message.payload.decode(), name)
            for name, party in parties.items()
            for message in party.messages()
        }
    expected = {
        "decision": (["door"], ["lock", "controller", "home"]),
        "challenge": (["lock"], ["door"]),
        "prompt": (["door"], ["controller", "lock"]),
        "alert": (["door", "lock"], ["controller", "home"]),
        "status": (["door", "host"], ["host", "controller", "home"]),
        "lock/status": (["lock", "host"], ["host", "controller", "home"]),
        "command": (["controller", "home", "host"], ["door"]),
        "reply": (["door"], ["host"]),
        "capture": (["door"], ["host"]),
        "check": (["door", "lock"], ["door", "lock"]),
        "homeassistant/device/macegate/front/config": (["host"], ["host", "home"]),
        "audit": (["door"], ["host", "controller"]),
        "audit/ack": (["host"], ["door"]),
        "audit/backlog": (["door"], ["host"]),
        "bundle/manifest": (["host"], ["door"]),
        "bundle/piece/x": (["host"], ["door"]),
    }
    assert heard == {
        (topic, writer, reader)
        for topic, (writers, readers) in expected.items()
        for writer in writers
        for reader in readers
    }
