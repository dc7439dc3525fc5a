import itertools
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from host_tools.demo.footage import film
from host_tools.orl import orl_folder
from host_tools.site import bundles
from host_tools.site.store import open_site
from tests.rig import PATIENCE, Broker, InProcessHost, Listener, Process, edge_command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With MACEGATE_NO_SKIPS set, as in CI, a test that would skip fails."""
    report = yield
    if report.skipped and os.environ.get("MACEGATE_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder that holds the research sets, in data/, and the outside models, in models/."""
    if not os.environ.get("MACEGATE_DATA"):
        pytest.skip("needs the research sets: set MACEGATE_DATA")
    return Path(os.environ["MACEGATE_DATA"]).resolve()


@pytest.fixture(scope="session")
def orl():
    return orl_folder()


@pytest.fixture(scope="session")
def yunet(shared):
    return shared / "models/face_detection_yunet_2023mar.onnx"


@pytest.fixture(scope="session")
def intel(shared):
    return shared / "models/face-reidentification-retail-0095.onnx"


@pytest.fixture(scope="session")
def orl_people(orl, tmp_path_factory):
    """Folders s1 to s5, each with that person's pictures 1 to 5."""
    folder = tmp_path_factory.mktemp("people")
    for person in ("s1", "s2", "s3", "s4", "s5"):
        shutil.copytree(
            orl / person, folder / person, ignore=shutil.ignore_patterns("[6-9].*", "10.*")
        )
    return folder


@pytest.fixture(scope="session")
def trained_once(orl_people, tmp_path_factory):
    host = InProcessHost(tmp_path_factory.mktemp("trained"))
    host("init")
    host("enroll", "--folders", orl_people)
    host("train")
    return host


@pytest.fixture(scope="session")
def bundle(trained_once):
    """Of ORL's s1 to s5, with the built-in models."""
    with open_site(trained_once.folder / "site") as site:
        return bundles.load(site)


@pytest.fixture
def host(tmp_path):
    """With no site yet."""
    return InProcessHost(tmp_path)


@pytest.fixture
def trained(host, trained_once):
    """A host whose site has ORL's s1 to s5 enrolled and trained."""
    shutil.copytree(trained_once.folder / "site", host.folder / "site")
    return host


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    broker.start()
    yield broker
    broker.kill()


@pytest.fixture
def listener(broker):
    with Listener.link_to(broker) as link:
        assert link.wait_connected(PATIENCE)
        yield Listener(link)


@pytest.fixture
def start(tmp_path):
    """Starts ``macegate-edge`` with the given arguments, and ends it with the test."""
    started = []

    def start(*arguments, **options):
        log = tmp_path / f"edge-{len(started)}.log"
        started.append(Process(edge_command(*arguments), log, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def footage(orl, tmp_path):
    """``footage("s1/6", "s9/6")`` is a folder of frames in which those ORL pictures visit."""
    numbers = itertools.count()

    def footage(*pictures):
        folder = tmp_path / f"footage-{next(numbers)}"
        film([orl / f"{picture}.pgm" for picture in pictures], folder)
        return folder

    return footage
