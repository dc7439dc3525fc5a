import itertools

import pytest

from host_tools.site.roster.apply import apply_plan
from host_tools.site.roster.entries import read_roster
from host_tools.site.roster.plan import make_plan
from host_tools.site.store import create_site, open_site


@pytest.fixture
def site(tmp_path):
    create_site(tmp_path / "site", {})
    with open_site(tmp_path / "site") as site:
        site.db.execute("PRAGMA synchronous = OFF")
        yield site


@pytest.fixture
def write(tmp_path):
    numbers = itertools.count()

    def write(content):
        path = tmp_path / f"roster-{next(numbers)}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(site, write):
    """Applies a roster, without its photos, and gives the plan."""

    def load(content):
        plan = make_plan(site, read_roster(write(content)))
        apply_plan(site, plan)
        return plan

    return load
