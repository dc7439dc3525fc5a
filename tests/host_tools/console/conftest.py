import shutil

import pytest

from tests.console import Operator, console_of
from tests.doorway import Doorway
from tests.rig import MOSQUITTO, Broker, InProcessHost


@pytest.fixture(scope="module")
def own_broker(tmp_path_factory):
    broker = Broker(tmp_path_factory.mktemp("broker"))
    broker.start()
    yield broker
    broker.kill()


@pytest.fixture(scope="module")
def office(trained_once, own_broker, tmp_path_factory):
    """A host with ORL's s1 to s5, which a module's tests share."""
    host = InProcessHost(tmp_path_factory.mktemp("office"))
    shutil.copytree(trained_once.folder / "site", host.folder / "site")
    host("set", "--broker", own_broker.url)
    return host


@pytest.fixture(scope="module")
def url(office):
    with console_of(office) as url:
        yield url


@pytest.fixture(scope="module")
def operator(url):
    operator = Operator(url)
    assert operator.sign_in().path == "/"
    return operator


@pytest.fixture(scope="module")
def front(office, url):
    """A door and its lock, added while the console runs, which have been sent nothing."""
    if not MOSQUITTO:
        pytest.skip("needs mosquitto")
    doorway = Doorway(office)
    doorway.door.start()
    doorway.lock.start()
    yield doorway
    doorway.close()
