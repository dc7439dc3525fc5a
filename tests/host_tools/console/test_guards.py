import hashlib
import json
import re
import signal
import ssl
import time
from unittest import mock

import pytest

from edge.errors import MacegateError
from host_tools.console import login
from host_tools.console.address import Address, fingerprint
from host_tools.console.app import create_app
from host_tools.console.collector import Collector
from host_tools.console.guards import MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES
from tests.console import PASSWORD, Operator, console_of, upload
from tests.doorway import Service
from tests.rig import until


@pytest.fixture(scope="module")
def routes(office, url):
    """The method and a path of every route that there is."""
    folder = office.folder / "site"
    rules = create_app(folder, Address(), Collector(folder)).url_map.iter_rules()
    found = [
        (method, re.sub("<.*?>", "x", rule.rule))
        for rule in rules
        for method in rule.methods & {"GET", "POST"}
        if rule.endpoint != "static"
    ]
    assert len(found) > 20
    return found


def test_every_page_and_action_needs_a_login(url, routes):
    stranger = Operator(url)
    stranger.get("/login")
    for method, path in routes:
        if path != "/login":
            page = stranger.submit(path) if method == "POST" else stranger.send(method, path)
            assert (page.status, page.headers["Location"]) == (303, "/login"), path


def test_every_action_needs_this_logins_own_token(url, operator, routes):
    other = Operator(url)
    other.get("/login")
    for path in (path for method, path in routes if method == "POST"):
        for token in ("", other.token):
            page = operator.submit(path, csrf_token=token)
            assert (page.status, "nothing was changed" in page.text) == (400, True), path


@pytest.mark.parametrize("name", ["other.test", "localhost.other.test", "127.0.0.1@x", "[", ""])
def test_a_foreign_host_header_gets_nothing(operator, name):
    for path in ("/people", "/login", "/static/console.js"):
        assert operator.send("GET", path, Host=name).status == 421


@pytest.mark.parametrize("name", ["localhost:9", "LOCALHOST", "[::1]:8470"])
def test_the_machines_own_names_work(operator, name):
    assert operator.send("GET", "/people", Host=name).status == 200


def test_pages_load_nothing_from_elsewhere_and_are_not_cached(operator):
    people = operator.get("/people")
    for page in (people, operator.get(people.values("src", "jpg")[0]), operator.get("/nowhere")):
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'self'", "'none'"}
        assert page.headers["Cache-Control"] == "no-store"


def test_too_much_is_refused_before_it_is_read(url, operator, orl):
    def announce(who, path, size):
        return who.send("POST", path, Content_Length=str(size))

    assert "too much at once" in announce(operator, "/people/new", MAX_UPLOAD_BYTES + 1).text
    assert announce(operator, "/push", 10**6).status == 413
    assert announce(Operator(url), "/people/new", 10**6).status == 413
    many = [upload(orl / "s1/1.pgm") for _ in range(MAX_UPLOAD_FILES + 30)]
    assert operator.submit("/people/new", name="x", photos=many).status == 413


def test_a_login_ends_on_signing_out_and_with_time(url):
    user = Operator(url)
    user.get("/login")
    cookie = user.submit("/login", password=PASSWORD.replace("é", "e\u0301")).headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Strict"} <= set(cookie.split("; "))
    assert user.get("/").path == "/"
    later = time.monotonic() + login.LOGIN_SECONDS
    with mock.patch.object(login, "time", mock.Mock(monotonic=lambda: later)):
        assert user.get("/").path == "/login"
    user.get("/")
    copied = user.cookie
    user.post("/logout")
    user.cookie = copied
    assert user.get("/").path == "/login"


def test_the_command_slows_guesses_and_never_shows_its_password(trained, own_broker):
    trained("set", "--broker", own_broker.url)
    console = Service(trained.command("console", "--port", 0, "--json"))
    console.start()
    try:
        (line,) = until(lambda: console.find(r"\{.*\}"))
        url, file = json.loads(line)["url"], trained.folder / "site/console-password"
        secret, user = file.read_text().strip(), Operator(url)
        assert url.startswith("http://127.0.0.1:")
        assert file.stat().st_mode & 0o777 == 0o600
        assert user.sign_in(secret).path == "/"
        guesser = Operator(url)
        assert [guesser.sign_in(f"guess-{n}").status for n in range(5)] == [401] * 5
        assert "Too many tries" in guesser.sign_in(secret).text
        assert user.get("/").path == "/"
    finally:
        code = console.end(signal.SIGTERM)
    assert code == 0
    assert len(console.find("A wrong password")) == 5
    assert not console.find(f"{re.escape(secret)}|guess-|Traceback")
    assert secret.encode() not in (trained.folder / "site/site.db").read_bytes()


def test_bad_options_get_one_line(office, url, tmp_path):
    (short := tmp_path / "short").write_text("short\n")
    assert "10 to 200" in office.refusal("console", "--password-file", short)
    assert "is taken" in office.refusal("console", "--port", url.split(":")[2].strip("/"))
    assert "as PEM files" in office.refusal("console", "--port", 0, "--cert", short)


def test_beyond_loopback_it_is_https_unless_told_otherwise():
    everywhere = {"host": "0.0.0.0", "names": ("Büro.test",)}
    assert Address(**everywhere).tls
    assert not Address(**everywhere, plain_http=True).tls
    assert Address(**everywhere).trusted_names - Address().trusted_names == {"xn--bro-hoa.test"}
    assert Address("::1").url(1) == "http://[::1]:1/"
    for bad in ({"host": "::"}, {"host": "a name"}, {"names": ("http://x",)}, {"names": ("",)}):
        with pytest.raises(MacegateError, match="--name"):
            Address(**bad)


def test_https_with_the_consoles_own_certificate(office, tmp_path):
    cert = Address().certificate(tmp_path)
    tls = ssl.create_default_context(cafile=cert)
    tls.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    with console_of(office, cert=cert) as url:
        user = Operator(url, tls)
        assert "Secure" in user.get("/login").headers["Set-Cookie"]
        assert user.sign_in().path == "/"
        shown = ssl.get_server_certificate(("127.0.0.1", int(user.address.split(":")[1])))
    assert hashlib.sha256(ssl.PEM_cert_to_DER_cert(shown)).hexdigest() == fingerprint(cert)
