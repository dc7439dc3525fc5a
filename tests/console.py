"""The console on a real port, and someone who uses it over plain HTTP."""

import contextlib
import http.client
import io
import re
from datetime import UTC, datetime
from html.parser import HTMLParser
from urllib.parse import urlsplit

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from edge.link.messages import Backlog, Record
from host_tools.console import password
from host_tools.console.address import Address
from host_tools.console.server import serving
from host_tools.site.events import store_backlog
from host_tools.site.store import open_site
from tests.messages import entry
from tests.rig import PATIENCE, until

PASSWORD = "correct horse é"


@contextlib.contextmanager
def console_of(host, **address):
    with open_site(host.folder / "site") as site:
        password.choose(site, PASSWORD)
    with serving(host.folder / "site", Address(**address)) as url:
        yield url


def upload(path, name=None, cut_at=None):
    return FileStorage(io.BytesIO(path.read_bytes()[:cut_at]), name or path.name)


def record(host, **changes):
    """Store an event as if it had been collected."""
    said = entry(**changes)
    backlog = Backlog(format=1, log=said.id, request="", records=(Record(seq=1, decision=said),))
    with open_site(host.folder / "site") as site:
        store_backlog(site, said.door, backlog, datetime.now(UTC))


class Page(HTMLParser):
    """``text`` is what a reader sees, and ``tags`` each element's name and attributes."""

    def __init__(self, path, response):
        super().__init__()
        self.path, self.status, self.headers = path, response.status, response.headers
        self.body, self.text, self.tags = response.read(), "", []
        if self.headers.get_content_maintype() == "text":
            self.feed(self.body.decode())
            self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute, pattern=""):
        found = (attributes.get(attribute) for _, attributes in self.tags)
        return [value for value in found if value and re.search(pattern, value)]


class Operator:
    def __init__(self, url, tls=None):
        self.address, self._tls, self.cookie, self.token = urlsplit(url).netloc, tls, "", ""

    def send(self, method, path, body=None, **headers):
        """One request, with no redirect followed."""
        kind = http.client.HTTPSConnection if self._tls else http.client.HTTPConnection
        options = {"context": self._tls} if self._tls else {}
        headers = {"Cookie": self.cookie} | {k.replace("_", "-"): v for k, v in headers.items()}
        with contextlib.closing(kind(self.address, timeout=PATIENCE, **options)) as connection:
            connection.request(method, path, body, headers)
            page = Page(path, connection.getresponse())
        self.cookie = page.headers.get("Set-Cookie", self.cookie).split(";")[0]
        for _, attributes in page.tags:
            if attributes.get("name") == "csrf_token":
                self.token = attributes["value"]
        return page

    def get(self, path):
        page = self.send("GET", path)
        return self.get(page.headers["Location"]) if "Location" in page.headers else page

    def submit(self, path, **fields):
        boundary, body = encode_multipart(MultiDict({"csrf_token": self.token} | fields))
        kind = f"multipart/form-data; boundary={boundary}"
        return self.send("POST", path, body, Content_Type=kind, Referer=f"https://{self.address}/")

    def post(self, path, **fields):
        """The page that shows how it ended."""
        page = self.submit(path, **fields)
        if then := page.headers.get("Location"):
            return until(lambda: "/jobs/" not in (seen := self.get(then)).path and seen, "the job")
        return page

    def sign_in(self, typed=PASSWORD):
        self.get("/login")
        return self.post("/login", password=typed)

    def wait_for(self, words, path="/"):
        return until(lambda: words in (page := self.get(path)).text and page, repr(words))
